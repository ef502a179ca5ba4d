"""Searching for the network to buy, or for the parallel layout of a training job."""
