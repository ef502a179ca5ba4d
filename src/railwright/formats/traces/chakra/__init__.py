"""MLCommons Chakra execution traces: a file per rank, of the messages that Chakra's et_def.proto defines."""
