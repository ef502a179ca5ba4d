# A cluster with its operator's names and addresses, shared by two tenants.
#   railwright export examples/site.yaml --target cumulus --out configs

cluster: {gpus: 512, server: dgx-h100}
networks:
  backend: {switch: spectrum-4, transport: roce}

site:
  names:
    servers: "gpu{n:03}"
    switches: "dc1-{role}{n:02}"
    first: 1
    interfaces:
      backend: [eth1, eth2, eth3, eth4, eth5, eth6, eth7, eth8]
    rdma_devices: [mlx5_0, mlx5_1, mlx5_2, mlx5_3, mlx5_4, mlx5_5, mlx5_6, mlx5_7]
  addresses: {hosts: 10.0.0.0/16, links: 10.1.0.0/16, loopbacks: 10.2.0.0/24}
  as_numbers: {first: 65000}
  management: {network: 172.20.0.0/24, ntp: [172.20.0.250], syslog: [172.20.0.251]}

tenants:
  research: {servers: 0-47}
  customer: {servers: 48-63}
