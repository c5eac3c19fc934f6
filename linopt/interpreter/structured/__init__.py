"""Runs structured ops on whole arrays, from their maps and bodies alone."""
