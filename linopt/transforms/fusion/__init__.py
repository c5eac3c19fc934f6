"""Elementwise fusion: what is legal, what is worth doing, and how it is built."""
