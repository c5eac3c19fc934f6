"""The stages of `--linalg-optimize`, and the cost model that steers them."""
