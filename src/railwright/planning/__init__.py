"""The plan of a design: its records, figures and findings."""
