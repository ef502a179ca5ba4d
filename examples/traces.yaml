# Workloads in other simulators' formats. See docs/models/traces.md.
cluster: {gpus: 16, server: dgx-h100}
workloads:
  pipeline: {kind: trace, format: simai, path: traces/pipeline.txt}
  relay: {kind: trace, format: htsim, path: traces/relay.cm}
