# What the fabrics in this folder are evaluated on: a dense and an expert model on 512 H100s.
#
#   cd examples/studies/transports
#   railwright compare infiniband.yaml roce.yaml roce-adaptive.yaml --with work.yaml
cluster:
  gpus: 512

workloads:
  dense:
    kind: training
    model: llama-3-70b
    parallel: {tp: 8, pp: 4, virtual_stages: 5}
    global_batch: 512
  experts:
    kind: training
    model: qwen3-30b-a3b
    parallel: {ep: 32}
    recompute: selective
    global_batch: 2048
    seq_len: 4096
