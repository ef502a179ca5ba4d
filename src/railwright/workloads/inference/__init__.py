"""Serving a model, request by request."""
