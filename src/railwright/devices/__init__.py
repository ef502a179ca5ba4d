"""Switch and host settings: one neutral model, written to and read from each vendor's syntax, and audited."""
