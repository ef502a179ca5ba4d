# RoCE on the servers' own NICs, which need packets in order, so each connection is hashed onto four paths.
networks:
  backend: {switch: tomahawk-5, transport: roce, load_balancing: {kind: ecmp, queue_pairs: 4}}
