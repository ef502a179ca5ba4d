# What the other files cite. `second_hand` marks a text that quotes the maker's figure and is not the maker's own.
ml-engineering-specs:
  title: "Stas Bekman, Machine Learning Engineering, Accelerators: tables of makers' specifications"
  url: https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
  second_hand: true
ml-engineering-matmul:
  title: "Stas Bekman, Machine Learning Engineering, Accelerators: measured maximum matmul FLOPS"
  url: https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
ml-engineering-network:
  title: "Stas Bekman, Machine Learning Engineering, Network: tables of makers' specifications"
  url: https://github.com/stas00/ml-engineering/blob/master/network/README.md
  second_hand: true
ml-engineering-nvlink:
  title: "Stas Bekman, Machine Learning Engineering, Network: all-reduce measured in one server"
  url: https://github.com/stas00/ml-engineering/blob/master/network/README.md
driver-memory:
  title: The total that the driver reports, in users' published output of nvidia-smi and PyTorch. Makers' GB are near GiB
  second_hand: true
device-sms:
  title: The SM count that the device reports, as kernel authors record it with their measurements
  second_hand: true
aiconfigurator-systems:
  title: NVIDIA AIConfigurator's descriptions of systems
  url: https://github.com/ai-dynamo/aiconfigurator/tree/095f58a51c4ca8e61b66ec108d86f223f8d559ce/aic-core/src/aiconfigurator_core/systems
gb300-architecture:
  title: NVIDIA NVL72 AI Factory reference architecture, System Hardware and Components
  url: https://docs.nvidia.com/enterprise-reference-architectures/nvl72-ai-factory/latest/components.html
deepseek-hardware:
  title: DeepSeek, Insights into DeepSeek-V3, sections 4.1 and 4.3, in copies that quote them
  url: https://arxiv.org/abs/2505.09343
  second_hand: true
mori-setup:
  title: The script with which AMD's MoRI sets up NICs
  url: https://github.com/ROCm/mori/blob/main/tools/env_setup.sh
rocm-nics:
  title: AMD ROCm documentation, Distributed inference with SGLang and MoRI, Prerequisites
  url: https://rocm.docs.amd.com/projects/ai-ecosystem/en/latest/inference/distributed/sglang-mori-recipe.html
ucx-pcie:
  title: UCX's table of PCIe generations, with their encoding, packet headers and flow control
  url: https://github.com/openucx/ucx/blob/9466d104a317c8ffddd9734e72055d8bbda021b3/src/ucs/sys/topo/base/topo.c
bnxt-driver:
  title: The table of devices in Linux's bnxt driver, in a copy
  second_hand: true
thor-ultra:
  title: "A copy of Network World's report on Broadcom's Thor Ultra"
  url: https://onmine.io/broadcom-drops-the-hammer-on-ai-networking-with-thor-ultra
  second_hand: true
thor-ultra-review:
  title: "StorageReview on Broadcom's Thor Ultra"
  url: https://www.storagereview.com/news/broadcom-thor-ultra-uec-compliant-800g-ai-ethernet-nic-for-100k-xpu-scale-out
  second_hand: true
scaling-book:
  title: Google DeepMind, How to Scale Your Model, the chapters on TPUs and on sharded matrices
  url: https://github.com/jax-ml/scaling-book/tree/0819a7d8c55ddc113f5cba0285a5f97380cac1e3
sonic-tomahawk-6:
  title: SONiC's platform.json for the Nexthop 4220, and its buffer defaults and pg_profile_lookup.ini for the 4210
  url: https://github.com/sonic-net/sonic-buildimage/tree/086b03bd70f9e211aaaf5f6aefe0790b508d2a94/device/nexthop
sonic-spectrum:
  title: SONiC's platform.json and buffer defaults for the SN5600, the SN5640 and the SN6600-LD
  url: https://github.com/sonic-net/sonic-buildimage/tree/086b03bd70f9e211aaaf5f6aefe0790b508d2a94/device/mellanox
dgx-basepod:
  title: NVIDIA DGX BasePOD reference architecture, Core Components
  url: https://docs.nvidia.com/dgx-basepod/reference-architecture-infrastructure-foundation-enterprise-ai/latest/core-components.html
dgx-a100-sheet:
  title: NVIDIA's DGX A100 data sheet, as computing centres quote it in their user guides
  second_hand: true
mlperf-gb200:
  title: MLPerf Inference, a submitter's description of a GB200 NVL72
  url: https://github.com/mlcommons/inference_results_v6.1/blob/main/closed/Crusoe/systems/GB200-NVL72_GB200-186GB_aarch64x16_Dynamo.json
nccl:
  title: NCCL 2.30 source
  url: https://github.com/NVIDIA/nccl/tree/5067397c
rccl:
  title: RCCL source, October 2024
  url: https://github.com/ROCm/rccl/tree/0cbce2a757
libfabric-cxi:
  title: The headers of libfabric's provider for Slingshot, cxi
  url: https://github.com/ofiwg/libfabric
aws-ofi-nccl:
  title: The source of AWS's NCCL plugin for libfabric
  url: https://github.com/aws/aws-ofi-nccl/tree/2daf7d303a
nccl-slow-pcie:
  title: "NCCL issue 2409: two H100 servers on 400G RoCE, with PCIe ACS on and with GPUDirect off"
  url: https://github.com/NVIDIA/nccl/issues/2409
qm9700-reseller:
  title: A reseller's comparison of the QM9700 and the SN5400
  url: https://www.router-switch.com/faq/nvidia-quantum-2-qm9700-vs-spectrum-4-sn5400.html
  second_hand: true
ufm-ib-router:
  title: The InfiniBand router commands of NVIDIA's UFM-SDN Appliance 4.18
  url: https://docs.nvidia.com/networking/display/ufmsdnappcliv4180/InfiniBand+Router
nvos-ib-router:
  title: The IB router commands of NVIDIA's NVOS 25.02.7002
  url: https://docs.nvidia.com/networking/display/NVIDIANVOSUserManualforInfiniBandSwitchesv25027002/IB+Router+Commands
nvos-router-tests:
  title: Tests of NVOS's InfiniBand router on the Q3400, in a fork of sonic-mgmt
  second_hand: true
  url: https://github.com/zypgithub/sonic-mgmt/tree/aa3c8f4cef0bebdea40e843c63109c845e2f8f49/ngts/tests_nvos/ib_router
switch-data-sheets:
  title: A digest of the data sheets of 51.2T and modular switches from Arista, Cisco, Dell, Juniper and NVIDIA
  second_hand: true
netbox:
  title: "NetBox's library of device types"
  url: https://github.com/netbox-community/devicetype-library/tree/master/device-types/Nvidia
  second_hand: true
dgx-h100-guide:
  title: "NVIDIA DGX H100 User Guide, Network Modules, in a copy"
  url: https://www.easymanua.ls/nvidia/dgx-h100/manual?p=19
dgx-power:
  title: "A study guide's comparison of DGX generations"
  url: https://flashgenius.net/guides/ai-server-systems-amp-platform-design-ncp-aii-guide
  second_hand: true
nvidia-power:
  title: "Notes that quote NVIDIA's specifications of the QM9700 and the ConnectX-7"
  second_hand: true
qm8700-lists:
  title: "Resellers' product lists for the QM8700"
  second_hand: true
amd-cluster-design:
  title: "AMD's cluster reference design for Instinct GPUs, power estimates, in a copy"
  second_hand: true
meta-dsf:
  title: "A digest of Meta's description of its Disaggregated Scheduled Fabric"
  url: https://engineering.fb.com/2024/10/15/data-infrastructure/open-future-networking-hardware-ai-ocp-2024-meta/
  second_hand: true
juniper-qfx:
  title: "Juniper, QFX5200 series overview"
  url: https://www.juniper.net/documentation/us/en/software/platform/qfx5220-qfx5230-qfx5240-qfx5241-configuration-essentials/qfx5200-configuration-essentials/topics/concept/qfx5200-overview.html
optics-prices:
  title: "A digest of the list prices of fs.com, September 2026"
  second_hand: true
nvidia-sr4:
  title: "NVIDIA MMA4Z00-NS400 module, specifications"
  url: https://docs.nvidia.com/networking/display/MMA4Z00NS400T
nvidia-sr8:
  title: "NVIDIA MMA4Z00-NS twin-port module, overview"
  url: https://docs.nvidia.com/networking/display/800gmma4z00nst/overview
nvidia-dac:
  title: "NVIDIA MCP4Y10 twin-port copper cable"
  url: https://docs.nvidia.com/networking/display/mcp4y10nxxx2x400pub
lpo-measured:
  title: "Axiom, 800G LPO against DSP in AI clusters"
  url: https://www.axiomupgrades.com/inside-the-stack-detail/800g-lpo-vs-dsp-in-ai-clusters-measured-power-thermal-load-and-failure-domains/
cpo-note:
  title: "An investor's note on co-packaged optics"
  second_hand: true
sonic-asic-table:
  title: SONiC's figures for NVIDIA's switch chips
  url: https://github.com/sonic-net/sonic-buildimage/blob/026c42dc2dd3e96f5f05a3158ec4d54da09d754d/platform/mellanox/asic_table.j2
sonic-headroom:
  title: SONiC's calculation of headroom for NVIDIA's switch chips
  url: https://github.com/sonic-net/sonic-swss/blob/0312a612868459a6e050eefb7fa8ba24ed39acc3/cfgmgr/buffer_headroom_mellanox.lua
sonic-tomahawk-5:
  title: The parameters of SONiC's QoS tests for the Tomahawk 5
  url: https://github.com/sonic-net/sonic-mgmt/blob/030c4d257b99c66b8e762a49ccd973a331a6b611/tests/qos/files/qos_params.th5.yaml
sonic-tomahawk-5-headroom:
  title: SONiC's pg_profile_lookup.ini for the Dell Z9864F-O64, and beside it for the Arista 7060X6-64PE-B-P32O64
  url: https://github.com/sonic-net/sonic-buildimage/blob/086b03bd70f9e211aaaf5f6aefe0790b508d2a94/device/dell/x86_64-dell_z9864f-r0/Dell-Z9864f-O64/pg_profile_lookup.ini
sonic-tomahawk-4-headroom:
  title: SONiC's pg_profile_lookup.ini for the Dell Z9664F-O64
  url: https://github.com/sonic-net/sonic-buildimage/blob/086b03bd70f9e211aaaf5f6aefe0790b508d2a94/device/dell/x86_64-dell_z9664f-r0/DellEMC-Z9664f-O64/pg_profile_lookup.ini
sonic-7060x6:
  title: SONiC's platform.json and HwSKUs for the Arista 7060X6-64PE, which has C256S2, and the 64PE-B, which has C512S2
  url: https://github.com/sonic-net/sonic-buildimage/tree/086b03bd70f9e211aaaf5f6aefe0790b508d2a94/device/arista/x86_64-arista_7060x6_64pe_b
sonic-buffers:
  title: SONiC's buffer defaults for the Arista 7060X6-64PE (buffers_defaults_t0.j2)
  url: https://github.com/sonic-net/sonic-buildimage
llama-models:
  title: Meta's model definitions
  url: https://github.com/meta-llama/llama-models/blob/084b88e939e954d2851ee28f96398ca54aa8f8f9/models/sku_list.py
mixtral-config:
  title: The config.json of Mixtral 8x7B
  url: https://huggingface.co/mistralai/Mixtral-8x7B-v0.1
qwen3-config:
  title: The config.json of Qwen3 30B-A3B
  url: https://huggingface.co/Qwen/Qwen3-30B-A3B
qwen3-235b-config:
  title: The config.json of Qwen3 235B-A22B
  url: https://huggingface.co/Qwen/Qwen3-235B-A22B
kimi-k2-config:
  title: The config.json of Kimi K2
  url: https://huggingface.co/moonshotai/Kimi-K2-Instruct
gpt-oss-120b-config:
  title: The config.json of gpt-oss-120b
  url: https://huggingface.co/openai/gpt-oss-120b
gpt-oss-20b-config:
  title: The config.json of gpt-oss-20b
  url: https://huggingface.co/openai/gpt-oss-20b
deepseek-config:
  title: The config.json of DeepSeek-V3
  url: https://huggingface.co/deepseek-ai/DeepSeek-V3
llama-3-paper:
  title: The Llama 3 Herd of Models
  url: https://arxiv.org/abs/2407.21783
korthikanti:
  title: Korthikanti et al., Reducing Activation Recomputation in Large Transformer Models
  url: https://arxiv.org/abs/2205.05198
dgxc-benchmarking:
  title: NVIDIA's DGX Cloud benchmarking recipes
  url: https://github.com/NVIDIA/dgxc-benchmarking/tree/e6afea3
deepep:
  title: DeepSeek, DeepEP
  url: https://github.com/deepseek-ai/DeepEP/tree/dd758caf451848bd150e1046af3d0a73e5fff38d
hybrid-ep:
  title: NVIDIA, HybridEP, a branch of DeepEP
  url: https://github.com/deepseek-ai/DeepEP/tree/94a9f8f6b146c07d97ec58f67cd6d303296d6098
pplx-garden:
  title: Perplexity, pplx-garden
  url: https://github.com/perplexityai/pplx-garden/tree/244600375fe93f136103e0e44a1618cf332a03dc
uccl-ep:
  title: UCCL-EP
  url: https://github.com/uccl-project/uccl/blob/da914a2054/ep/README.md
megatron-lm:
  title: The source of Megatron Core
  url: https://github.com/NVIDIA/Megatron-LM/tree/d98e8a64dd/megatron/core
megatron-bridge:
  title: NVIDIA's performance recipes for Megatron Bridge 0.4.1
  url: https://github.com/NVIDIA-NeMo/Megatron-Bridge/tree/v0.4.1/scripts/performance
torchtitan:
  title: The source of torchtitan
  url: https://github.com/pytorch/torchtitan/tree/b5bcd76c66/torchtitan
nanotron:
  title: The source of nanotron, and its scaling benchmarks
  url: https://github.com/huggingface/nanotron/tree/2411b022a7
blackwell-ultra-softmax:
  title: NVIDIA, Making Softmax More Efficient with NVIDIA Blackwell Ultra
  url: https://developer.nvidia.com/blog/making-softmax-more-efficient-with-nvidia-blackwell-ultra/
tensorrt-llm-performance:
  title: Performance of TensorRT-LLM, versions 0.5 and 0.6.1
  url: https://github.com/NVIDIA/TensorRT-LLM/blob/3d917e1b0ae9a9efa1ab3737fd6b072be56c7008/docs/source/performance.md
tensorrt-llm-xqa:
  title: TensorRT-LLM, New XQA-kernel provides 2.4x more Llama-70B throughput
  url: https://github.com/NVIDIA/TensorRT-LLM/blob/05316d3313360012536ace46c781518f5afae75e/docs/source/blogs/XQA-kernel.md
nim-performance:
  title: NVIDIA's benchmarks of NIM 1.8, as copied into llm-guesstimator
  url: https://github.com/zivbeker42/llm-guesstimator/tree/cf11e664a85abf1f5cb811e7c7798581aadb1290/tested_benchmarks
  second_hand: true
vllm-tuning:
  title: vLLM, Optimization and Tuning
  url: https://docs.vllm.ai/en/stable/configuration/optimization/
vllm-source:
  title: vLLM 0.36.0, its V1 scheduler and the defaults of its arguments
  url: https://pypi.org/project/vllm/0.36.0/
sglang-source:
  title: SGLang 1.0.1, its scheduler and the defaults of its arguments
  url: https://pypi.org/project/sglang/1.0.1/
tensorrt-llm-args:
  title: TensorRT-LLM, the defaults of its LLM API
  url: https://github.com/NVIDIA/TensorRT-LLM/blob/main/tensorrt_llm/llmapi/llm_args.py
tensorrt-llm-1-performance:
  title: Performance of TensorRT-LLM 1.0
  url: https://github.com/NVIDIA/TensorRT-LLM/blob/00f37686aa854010d68bcbd0f4ab000221541ca6/docs/source/performance/perf-overview.md
sglang-large-scale-ep:
  title: SGLang, Deploying DeepSeek with PD Disaggregation and Large-Scale Expert Parallelism on 96 H100 GPUs
  url: https://github.com/lm-sys/lm-sys.github.io/blob/2db4e4042b31f3c3c9f4f93068ae80946d25a115/blog/2025-05-05-large-scale-ep.md
srt-slurm:
  title: NVIDIA srt-slurm, the recipes of disaggregated benchmarks
  url: https://github.com/NVIDIA/srt-slurm/tree/deb1dfd/recipes
inferencex:
  title: SemiAnalysis InferenceX, as sampled in NVIDIA's aiconfigurator
  url: https://github.com/ai-dynamo/aiconfigurator/blob/095f58a51c/aic-core/src/aiconfigurator_core/systems/silicon_sample.csv
aiconfigurator-kernels:
  title: NVIDIA aiconfigurator, measured kernels of TensorRT-LLM, vLLM and SGLang
  url: https://github.com/ai-dynamo/aiconfigurator/tree/095f58a51c/aic-core/src/aiconfigurator_core/systems/data
wireguard-overhead:
  title: Jason A. Donenfeld, Header / MTU sizes for Wireguard
  url: https://www.mail-archive.com/wireguard@lists.zx2c4.com/msg01856.html
lumina:
  title: Yu et al., Understanding the Micro-Behaviors of Hardware Offloaded Network Stacks with Lumina, SIGCOMM 2023
  url: https://github.com/baiwei0427/baiwei0427.github.io/blob/74a82fe3f4/papers/lumina-sigcomm2023.pdf
rdma-core:
  title: rdma-core, manual page of rdma_set_option
  url: https://github.com/linux-rdma/rdma-core/blob/691953d8d/librdmacm/man/rdma_set_option.3
sonic-transceiver-tests:
  title: SONiC, test plans for transceivers (test_plan.md and system_test_plan.md)
  url: https://github.com/sonic-net/sonic-mgmt/tree/b4ba9de3c9/docs/testplan/transceiver
sonic-fec-test:
  title: SONiC, the test of FEC histograms
  url: https://github.com/sonic-net/sonic-mgmt/blob/b4ba9de3c9/tests/platform_tests/test_intf_fec.py
anta:
  title: Arista Network Test Automation, tests of interfaces
  url: https://github.com/aristanetworks/anta/blob/68667e0ed1/anta/tests/interfaces.py
ibdiagnet-manual:
  title: NVIDIA, ibdiagnet user manual 2.19, Bit Error Rate
  url: https://docs.nvidia.com/networking/display/ibdiagnetusermanualv219/Bit+Error+Rate+(BER)
ns3-rdma:
  title: Yibo Zhu, ns-3 model of RoCEv2 and DCQCN, qbb-net-device.cc
  url: https://github.com/bobzhuyb/ns3-rdma/blob/123df9e55c/src/point-to-point/model/qbb-net-device.cc
hpn-paper:
  title: "Alibaba HPN: A Data Center Network for Large Language Model Training"
  url: https://ennanzhai.github.io/pub/sigcomm24-hpn.pdf
megascale-paper:
  title: "MegaScale: Scaling Large Language Model Training to More Than 10,000 GPUs"
  url: https://arxiv.org/abs/2402.15627
amodo-ipsec:
  title: Amodo Design, The Quest for 400G IPsec
  url: https://blog.amododesign.com/the-quest-for-400g-ipsec
