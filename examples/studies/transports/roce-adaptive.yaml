# RoCE with each packet routed adaptively, which takes dearer NICs that place data out of order.
cluster:
  server: {base: dgx-h100, nic: bluefield-3}

networks:
  backend: {switch: spectrum-4, transport: roce, load_balancing: adaptive}
