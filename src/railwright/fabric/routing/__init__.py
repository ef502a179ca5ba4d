"""Forwarding tables: their form, and how to find them where a topology does not give them."""
