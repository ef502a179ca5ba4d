pytorch:
  about: PyTorch with FlashAttention-2 and FSDP, as in LLM Foundry and torchtitan
  matmul_efficiency: {value: 1.0, estimate: true, note: It calls cuBLAS as the benchmark behind matmul_flops does.}
  attention_efficiency:
    value: 0.5
    estimate: true
    source: flash-attention-2
    note: The paper reaches 335 TFLOP/s on an H100, half of its sustained rate, and a larger share on an A100.
  memory_efficiency: {value: 0.27, estimate: true, note: Fitted to measured runs; see docs/validation.md.}
  gradient_bytes: {value: 4, source: llama-3-paper, note: Gradients are reduce-scattered in FP32.}
  dp_overlap: {value: true, estimate: true, note: FSDP and DDP reduce gradients during the backward pass.}
  pp_overlap: {value: true, estimate: true, note: Pipeline stages send asynchronously.}
  recomputes_activation: {value: true, estimate: true, note: As torch.compile does with cheap element-wise results.}
nemo:
  about: NVIDIA NeMo and Megatron Core, with Transformer Engine
  matmul_efficiency: {value: 1.0, estimate: true, note: It calls cuBLAS as the benchmark behind matmul_flops does.}
  attention_efficiency: {value: 0.7, estimate: true, note: cuDNN's attention reaches about 470 TFLOP/s on an H100.}
  memory_efficiency: {value: 0.51, estimate: true, note: Fitted to measured runs; see docs/validation.md.}
  gradient_bytes: {value: 2, source: dgxc-benchmarking, note: The recipes sum gradients in bf16.}
  dp_overlap: {value: true, source: dgxc-benchmarking}
  pp_overlap: {value: true, estimate: true, note: overlap_p2p_comm is common with interleaving.}
  tp_overlap: {value: true, source: dgxc-benchmarking}
  tp_backward_overlap: {value: true, source: korthikanti, note: As in Megatron-LM.}
  cp_overlap: {value: true, estimate: true, note: Transformer Engine's ring attention sends while it computes.}
megatron-2022:
  about: Megatron-LM as of 2022, before FlashAttention
  matmul_efficiency: {value: 1.0, estimate: true, note: It calls cuBLAS as the benchmark behind matmul_flops does.}
  attention_efficiency: {value: 1.0, estimate: true, note: Plain matrix products; memory traffic is counted apart.}
  memory_efficiency: {value: 0.65, estimate: true, note: Fitted to measured runs; see docs/validation.md.}
  gradient_bytes: {value: 4, estimate: true, note: Gradients are accumulated in FP32.}
  dp_overlap: {value: false, source: korthikanti}
  pp_overlap: {value: false, estimate: true, note: Stages wait for each batch of sends and receives.}
  tp_backward_overlap: {value: true, source: korthikanti}
  fused_attention: {value: false, source: korthikanti}
