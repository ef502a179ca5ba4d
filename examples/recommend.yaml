# Which network to buy for this job, and then how to divide the job on it:
#
#   railwright recommend examples/recommend.yaml --budget 4M --out found
#   railwright recommend found/recommended.yaml --layout
version: 1

cluster: {gpus: 1024, server: dgx-h100}

workloads:
  pretrain:
    kind: training
    model: llama-3-8b
    parallel: {tp: 2}
    global_batch: 512
    tokens: 15e12

costing: {gpu_hour_usd: 2.5, years: 4}
