# Goes on top of cluster.yaml: one NIC sends pauses for half a millisecond.
failures:
  - {kind: pause_storm, host: "server5:nic0", at: 200us, until: 700us}
