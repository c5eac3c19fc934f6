"""What a wheel holds."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_pyproject_lists_every_package():
    listing = re.search(r"(?s)\npackages = \[(.*?)\]", (ROOT / "pyproject.toml").read_text())[1]
    folders = {path.parent.relative_to(ROOT) for path in ROOT.glob("linopt/**/*.py")}
    packages = {".".join(folder.parts) for folder in folders} | {"linopt.grammar"}
    assert set(re.findall(r'"(.*?)"', listing)) == packages
    assert [folder for folder in folders if not (ROOT / folder / "__init__.py").exists()] == []
