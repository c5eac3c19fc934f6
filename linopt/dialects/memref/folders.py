"""The memref ops' folders."""

from linopt.ir.registry import Folders

FOLDERS = Folders()
