socket:
  about: NCCL's TCP sockets, which one thread serves for each interface unless told otherwise
  slowest: {value: 0.9G, estimate: true, note: The payload of a management port of 1G.}
  fastest: {value: 42G, estimate: true, note: "One core's rate, as core_rate of the tcp transport."}
cpu:
  about: Through the CPU instead of a PCIe switch, as when GPUDirect RDMA is off or PCIe ACS is on
  slowest:
    value: 36G
    estimate: true
    note: A little below the 38G per NIC that an all-reduce of 72 GB/s between two servers of 8 NICs implies.
  fastest: {value: 120G, source: nccl-slow-pcie, estimate: true, note: A little above the 105G measured with ACS on.}
