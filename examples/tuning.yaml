# An incast under thresholds and timers that were chosen for slower links:
#
#   railwright tune examples/tuning.yaml --out tuned.yaml
#   railwright simulate examples/tuning.yaml tuned.yaml
version: 1

cluster: {gpus: 16, server: bare}

networks:
  backend:
    switch: {base: generic, ports: 8}
    link: {speed: 400G}
    transport:
      kind: roce
      ecn: {kmin: 10kB, kmax: 40kB, pmax: 0.5}
      congestion_control: {kind: dcqcn, increase_timer: 300us, rate_ai: 5Mb/s, rate_hai: 50Mb/s, min_rate: 1Mb/s}

workloads:
  incast: {kind: flows, pattern: incast, size: 4MB}

simulation: {engine: packet}
