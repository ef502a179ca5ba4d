"""Workloads that other tools recorded or generated, replayed on this fabric."""
