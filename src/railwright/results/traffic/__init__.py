"""What the links and queues of a run saw, whatever the workload."""
