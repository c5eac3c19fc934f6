"""Random valid programs, and the check that every pass keeps their meaning."""
