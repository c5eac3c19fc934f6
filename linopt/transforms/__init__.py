"""One module or package per transformation."""
