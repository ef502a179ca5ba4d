# Configs for a site's switches and hosts, and an audit of them.
#
#   railwright export site.yaml --target sonic --out configs
#   railwright export site.yaml --target nic --out hosts
#   railwright audit configs hosts --design site.yaml
#
# Once the cluster runs, `audit` takes its saved configs, `import` its cabling, and `diagnose` its nccl-tests logs.
version: 1

cluster:
  gpus: 512
  server: dgx-h100

networks:
  backend:
    topology: clos
    switch: tomahawk-5        # or spectrum-4 for cumulus, arista-7060x6 for eos, nexus-9364e for nxos, qfx5240 for junos
    transport: roce           # or {kind: roce, ecn: {kmin: 400kB, kmax: 1600kB}}

site:
  sonic_version: "202505"     # from 202511 on, the configs also turn SSH passwords off
  names:
    servers: "gpu{n:03}"
    switches: "dc1-{role}{n:02}"
    first: 1
  addresses: {hosts: 10.0.0.0/16, links: 10.1.0.0/16, loopbacks: 10.2.0.0/24}
  as_numbers: {first: 65000}
  management: {network: 172.20.0.0/24, ntp: [172.20.0.250], syslog: [172.20.0.251]}

workloads:                    # on which audit and import measure what a fault costs
  all-reduce: {kind: collective, op: all_reduce, sizes: [16MiB]}
  burst: {kind: flows, pattern: {kind: incast, senders: 256}, size: 2MB}
