"""Patterns, the rewriter that they edit through, and the greedy driver."""
