"""`python -m linopt`."""

from linopt.cli.opt import main

main()
