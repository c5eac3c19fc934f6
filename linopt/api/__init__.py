"""The Python API. `linopt` re-exports these names."""

from linopt.api.module import Module, parse, parse_file

__all__ = ["Module", "parse", "parse_file"]
