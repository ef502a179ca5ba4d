"""Collectives as NCCL runs them, lowered to transfers between ranks."""
