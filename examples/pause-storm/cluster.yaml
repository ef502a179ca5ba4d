# Sixteen hosts on RoCE, each sending to another. See docs/telemetry.md.
cluster: {gpus: 16, server: bare}
networks:
  backend:
    switch: {base: generic, ports: 8, buffer: 16MB}
    link: {speed: 400G}
    transport: roce
    load_balancing: spray
workloads:
  traffic: {kind: flows, pattern: permutation, size: 40MB}
simulation: {engine: packet}
