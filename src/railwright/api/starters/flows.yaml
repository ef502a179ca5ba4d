# What a load balancer does to synthetic traffic.
#
#   railwright simulate flows.yaml
#   railwright simulate flows.yaml --set networks.backend.load_balancing=spray
#   railwright sweep flows.yaml --vary simulation.seed=1..5
version: 1

cluster:
  gpus: 256
  server: bare                # one NIC each, with no latency or limit of its own

networks:
  backend:
    topology: clos            # or {kind: custom, links: links.csv}, with the columns a, b, gbps
    switch: {base: generic, ports: 32}
    link: {speed: 400G}
    transport: roce
    load_balancing: ecmp

workloads:
  permutation:
    kind: flows
    pattern: permutation      # or file: flows.csv, with the columns src, dst, size_bytes, start_s
    size: 100MB

simulation:
  seed: 1                     # decides the pairs and the hashes
