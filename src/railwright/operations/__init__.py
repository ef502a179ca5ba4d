"""Questions about a running cluster: audit, diagnose and import."""
