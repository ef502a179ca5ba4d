"""What nccl-tests and NCCL print: the log, its debug lines, and the JSON of -J."""
