"""The entry point of the `linopt` command."""

import gc


def main() -> None:
    # The IR is one big cycle that lives until exit. Pausing first speeds up the imports too.
    gc.disable()

    from linopt.cli.flags import command
    from linopt.cli.process import run_and_exit

    run_and_exit(command, "linopt")
