# How long a training step takes, and where its time goes.
#
#   railwright simulate training.yaml
#   railwright simulate training.yaml --set networks.backend.link.speed=100G
#   railwright plan training.yaml
#
# `railwright catalog` lists the servers, switches and models that have names.
version: 1

cluster:
  gpus: 512
  server: dgx-h100            # or {base: dgx-h100, nics: 4} to change a figure

networks:
  backend:
    topology:
      kind: clos              # with the fewest tiers that fit
      rails: 8                # one per NIC; 1 is top-of-rack
      oversubscription: 1     # 3 is three ports down for each port up
    switch: tomahawk-5
    link: {speed: 400G}
    transport: roce           # or infiniband, uet, scheduled, srd, ttpoe, tcp, ideal
    load_balancing: ecmp      # or {kind: ecmp, queue_pairs: 4}; spray needs a NIC such as bluefield-3

workloads:
  pretrain:
    kind: training
    model: llama-3-70b        # or the path of a Hugging Face config.json
    parallel:                 # data parallelism takes the rest: 512 / (8 × 4) = 16
      tp: 8
      pp: 4
      virtual_stages: 2
    sharding: optimizer
    global_batch: 512         # sequences per step
    micro_batch: 1
    seq_len: 8192
