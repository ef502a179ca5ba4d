kind: ConfigMap
data:
  class: &class "104"
  nccl.conf: |
    NCCL_IB_GID_INDEX=3
  NVSHMEM_IB_TRAFFIC_CLASS: *class
---
kind: Pod
spec:
  containers:
  - env: [{name: TC, value: "104"}, {name: NCCL_IB_TC, value: $(TC)}]
    command: [bash, -c]
    args: ["export UCX_TLS=rc; torchrun a.py"]
---
network:
  ethernets:
    rail0: {addresses: [10.0.0.2/24], mtu: 4200, routing-policy: [{from: 10.0.0.2, table: 100}]}
    rail1: {addresses: [10.0.0.3/24], mtu: 4200}
