"""Other simulators' workloads, one module per format. Each is read into arrays that know nothing of the cluster."""
