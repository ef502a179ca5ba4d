# Bandwidth against message size, as nccl-tests would report it.
#
#   railwright simulate collectives.yaml
#   railwright simulate collectives.yaml --set 'networks.backend.topology={rails: 1, oversubscription: 3}'
version: 1

cluster:
  gpus: 128
  server: dgx-h100

networks:
  backend:
    topology: clos            # rail-optimised and non-blocking
    switch: quantum-2
    transport: infiniband     # routes adaptively, unless load_balancing is set

workloads:
  all-reduce:
    kind: collective
    op: all_reduce            # or all_gather, reduce_scatter, broadcast, reduce, send_recv
    algorithm: auto           # NCCL's choice at each size; or ring, tree, nvls_tree
    sizes: [1KiB, 64KiB, 1MiB, 16MiB, 256MiB, 4GiB]
  all-to-all:
    kind: collective
    op: all_to_all
    sizes: [1MiB, 16MiB, 256MiB, 4GiB]
