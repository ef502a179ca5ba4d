"""The result of each kind of workload."""
