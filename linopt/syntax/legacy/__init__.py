"""Spellings that MLIR 15 to 21 print, read as their counterparts in release 22."""
