"""Why a running cluster is slower than its design, from what its operators can collect."""
