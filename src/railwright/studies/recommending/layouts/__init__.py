"""The parallel layouts of a training job."""
