"""Each kind of workload has a folder, behind a `WorkloadKind`. The modules beside the folders are what they share."""
