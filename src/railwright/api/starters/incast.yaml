# The queues, marks and pauses when many send to one.
#
#   railwright simulate incast.yaml --report incast.html --trace incast.json
#   railwright simulate incast.yaml --set networks.backend.transport=uet
#   railwright simulate incast.yaml --set networks.backend.transport.pfc=false
#   railwright tune incast.yaml --trials 20 --out tuned.yaml
version: 1

cluster:
  gpus: 64
  server: bare                # one NIC each, with no latency or limit of its own

networks:
  backend:
    topology: clos
    switch: {base: generic, ports: 16, buffer: 16MB}
    link: {speed: 400G}
    transport: roce           # or uet, infiniband; or {kind: roce, ecn: {kmin: 100kB, kmax: 400kB}}

workloads:
  incast:
    kind: flows
    pattern: {kind: incast, senders: 32}
    size: 2MB

simulation:
  engine: packet              # flow is far quicker, but sees no queues
