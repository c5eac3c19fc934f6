"""lit configuration. RUN lines may use linopt, linopt-run, filecheck, FileCheck and not."""
# ruff: noqa: F821

import os
import shlex
import sys
import sysconfig

import lit.formats

config.name = "linopt"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.test_source_root, "..", "..", "build", "lit")

for name in ("HOME", "XDG_CACHE_HOME", "PYTHONPYCACHEPREFIX"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

# The commands installed beside the Python that runs lit come first.
config.environment["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
config.substitutions += [
    (r"(?<![\w./-])FileCheck(?![\w.-])", "filecheck"),
    ("%python", shlex.quote(sys.executable)),
]
