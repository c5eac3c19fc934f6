"""The pass registry, pipeline text and the pass manager."""
