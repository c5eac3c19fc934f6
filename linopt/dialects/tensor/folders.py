"""The tensor ops' folders."""

from linopt.ir.registry import Folders

FOLDERS = Folders()
