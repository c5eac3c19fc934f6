"""The scf dialect."""

from linopt.ir.registry import Dialect

DIALECT = Dialect([])
