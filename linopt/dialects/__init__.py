"""One module or package per dialect. Each defines `DIALECT`, and declares each op once."""
