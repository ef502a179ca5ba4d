# Four topologies for 4,096 H100s, under a dense and an expert model.
#
#   railwright sweep topologies.yaml --vary networks.backend.topology=clos,rail_only,dragonfly_plus,torus
cluster:
  gpus: 4096
  # No such NIC is sold. The torus needs one that forwards, and splits its 400G among six neighbours.
  server: {base: dgx-h100, nic: {base: connectx-7, links: 6}}

networks:
  backend: {switch: quantum-2, transport: infiniband}

workloads:
  dense:
    kind: training
    model: llama-3-405b
    parallel: {tp: 8, pp: 16, virtual_stages: 8}
    global_batch: 1024
  experts:
    kind: training
    model: deepseek-v3
    framework: nemo
    parallel: {pp: 16, ep: 64, order: tp-cp-dp-pp}
    precision: fp8
    recompute: full
    global_batch: 16384
    seq_len: 4096
