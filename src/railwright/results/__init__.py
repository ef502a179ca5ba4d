"""From a Trace to results: statistics, where the time goes, and findings."""
