"""An mlir-opt-style transformer for MLIR's linalg dialect."""

__version__ = "0.1.0"
