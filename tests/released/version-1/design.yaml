# A design of format version 1. It must load and run in every release, so never change it.
version: 1

cluster: {gpus: 32, server: dgx-h100}

networks:
  backend:
    topology: {kind: clos, rails: 1, oversubscription: 1}
    switch: {base: generic, ports: 16, buffer: 16MB, latency: 600ns}
    link: {speed: 400G}
    transport:
      kind: roce
      mtu: 4096
      pfc: {priorities: [3], watchdog: 100ms}
      ecn: {kmin: 150kB, kmax: 900kB, pmax: 0.1}
    load_balancing: {kind: ecmp, queue_pairs: 2}

workloads:
  pretrain: {kind: training, model: llama-3-8b, parallel: {tp: 8, pp: 2}, global_batch: 8, seq_len: 2048}
  allreduce: {kind: collective, op: all_reduce, sizes: [1MiB]}
  traffic: {kind: flows, file: flows.csv}
  serve: {kind: inference, model: llama-3-8b, requests: {count: 10}}

failures:
  - {kind: link_degraded, link: [leaf0, spine0], factor: 0.5}

simulation: {engine: flow, seed: 1}

site:
  names: {servers: "gpu{n:02}"}
  audit:
    waivers: [{rule: npss-2, reason: Our tools need port 22}]
