"""An mlir-opt-style transformer for MLIR's linalg dialect. See docs/python-api.md."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from linopt.api import *  # noqa: F403
else:

    def __getattr__(name):
        """Load the API on first use, so that a command imports only what it runs."""
        api = import_module("linopt.api")
        if name == "__all__" or name in api.__all__:
            return getattr(api, name)
        raise AttributeError(f"module 'linopt' has no attribute '{name}'")
