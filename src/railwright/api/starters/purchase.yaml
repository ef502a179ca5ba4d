# Which network to buy for a job, what it costs and what it draws.
#
#   railwright plan purchase.yaml
#   railwright recommend purchase.yaml --budget 6M --out found
#   railwright compare purchase.yaml found/recommended.yaml
#   railwright export found/recommended.yaml --target bom --out order
version: 1

cluster:
  gpus: 1024
  server: dgx-h100            # `railwright catalog server` lists the others
  racks: {power: 45kW}

networks:
  backend:                    # a first guess, which recommend replaces; frontend and storage have the same form
    topology: clos
    switch: quantum-2
    transport: infiniband

workloads:                    # what the network is evaluated on
  pretrain:
    kind: training
    model: llama-3-70b
    parallel: {tp: 8, pp: 4, virtual_stages: 2}
    sharding: optimizer
    global_batch: 1024

costing:
  gpu_hour_usd: 2.5           # weighs a faster network against a cheaper one
  years: 4
  # quotes: {quantum-2: 30000}    # your own prices, by the names in the bill
