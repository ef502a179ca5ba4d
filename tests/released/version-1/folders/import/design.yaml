# Imported from cables.csv (cabling sheet). Correct what was assumed, then:
#   railwright simulate design.yaml

cluster:
  # 6 × 1, in the order of servers.csv.
  gpus: 6
  # Each host has one adapter, so it is a bare endpoint, without a GPU model.
  server: bare

networks:
  backend:
    topology:
      kind: custom
      links: links.csv
      # An adapter without a server is cabled, but runs no rank.
      servers: servers.csv
    # Switches are generic: no model is given.
    switch: generic
    # The transport is roce with its default settings, which the file lacks.
    transport: roce

workloads:
  allreduce:
    kind: collective
    op: all_reduce
    sizes: [1MiB, 1GiB]

# Checksums, by which `railwright import` knows whether these files were edited:
# f3c9e2cfc5e20d1b 0c98347253ac171b ef1f1b58a553fb75
