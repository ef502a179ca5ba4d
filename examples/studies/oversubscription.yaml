# How thin the uplinks of 1,024 H100s can be, for two kinds of training and for inference.
#
#   railwright sweep oversubscription.yaml --vary networks.backend.topology.oversubscription=1,3,7,15,31
cluster:
  gpus: 1024
  server: dgx-h100

networks:
  backend:
    topology: {kind: clos, rails: 1}
    switch: quantum-2
    transport: infiniband

workloads:
  dense:
    kind: training
    model: llama-3-70b
    parallel: {tp: 8, pp: 4, virtual_stages: 5}
    global_batch: 512
  experts:
    kind: training
    model: qwen3-30b-a3b
    parallel: {ep: 64}
    recompute: selective
    global_batch: 4096
    seq_len: 4096
  inference:
    kind: inference
    model: llama-3-70b
    precision: fp8
    parallel: {tp: 4}
    disaggregate: {prefill_gpus: 128, decode_gpus: 128}
    requests: {count: 600, rate: 100, input_tokens: 4096, output_tokens: 128, spread: 0.5}
    target: {ttft: 1s, tpot: 30ms}
