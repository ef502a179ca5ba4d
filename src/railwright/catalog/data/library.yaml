nccl:
  about: NVIDIA Collective Communications Library
  launch: {value: {ll: 6.6us, ll128: 14us, simple: 8.4us}, source: nccl, note: baseLatencies in src/graph/tuning.cc.}
  ring_scale_up_hop: {value: {ll: 0.6us, ll128: 1.9us, simple: 3.4us}, source: nccl, note: hwLatencies.}
  ring_network_hop: {value: {ll: 2.7us, ll128: 4us, simple: 14us}, source: nccl, note: hwLatencies.}
  tree_scale_up_hop: {value: {ll: 0.6us, ll128: 1.25us, simple: 4us}, source: nccl, note: hwLatencies.}
  tree_network_hop: {value: {ll: 5us, ll128: 8.5us, simple: 14us}, source: nccl, note: hwLatencies.}
  nvls_launch: {value: 25us, source: nccl, note: hwLatencies.}
  nvls_network_hop: {value: 20.9us, source: nccl, note: hwLatencies.}
  sharp_network_hop: {value: 18us, source: nccl, note: hwLatencies for NVLS across the network.}
  collnet: {value: false, source: nccl, note: NCCL_COLLNET_ENABLE is 0 by default (docs/userguide/source/env.rst).}
  ll_pair_bandwidth: {value: 39GB/s, source: nccl, note: llMaxBws with Intel CPUs.}
  ll_network_bandwidth: {value: 20.4GB/s, source: nccl, note: llMaxBws with Intel CPUs.}
  tree_efficiency: {value: 0.92, source: nccl, note: As in ncclTopoTuneModel.}
  slice: {value: 512KiB, source: nccl, note: A 4 MiB buffer (DEFAULT_BUFFSIZE) in 8 steps (NCCL_STEPS).}
  ring_post:
    value: {ll: 3us, ll128: 7us, simple: 17us}
    estimate: true
    note: Fitted to measured sweeps (see docs/validation.md) but for ll, which is a guess. NCCL assumes 1 to 6 us.
  send_post: {value: 3us, estimate: true, note: Fitted to measured sweeps; see docs/validation.md.}
  send_channel_bandwidth: {value: 14GB/s, source: nccl, note: P2P_PER_CHANNEL_NET_BW in src/graph/paths.cc.}
  all_to_all_efficiency: {value: 0.9, estimate: true, note: Fitted to measured sweeps; see docs/validation.md.}
