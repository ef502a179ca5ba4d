# NDR InfiniBand with adaptive routing. work.yaml gives the size and the workloads.
networks:
  backend: {switch: quantum-2, transport: infiniband, load_balancing: adaptive}
