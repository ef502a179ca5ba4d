# The folders beside this file were written from it by Railwright at the first release. Never change them.
#   export small.yaml --target frr --out export
#   export small.yaml --target cables --out export
#   import export/cables.csv --out import
#   sweep small.yaml --vary simulation.seed=1,2 --out sweep
version: 1
cluster: {gpus: 6, server: bare}
networks:
  backend:
    topology: {kind: clos, rails: 1}
    switch: {base: generic, ports: 4}
    transport: roce
workloads:
  traffic: {kind: flows, size: 4096}
simulation: {what_if: false}
