# Two sites, 60 km apart, with a quantum processor beside the first GPU of one and the last GPU of the other.
#
#   railwright simulate campus.yaml --report campus.html
#   railwright sweep campus.yaml --vary cluster.sites.distance=20km,60km,120km --vary workloads.pairs.repeaters=0,1,3
cluster:
  gpus: 512
  server: dgx-h100
  sites: {count: 2, distance: 60km}

networks:
  backend:
    switch: tomahawk-5
    transport: tcp

workloads:
  pairs: {kind: entanglement, repeaters: 1, min_fidelity: 0.75}
