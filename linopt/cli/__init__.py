"""The `linopt` and `linopt-run` commands."""
