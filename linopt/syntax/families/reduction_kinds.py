"""The ways in which `memref.atomic_rmw` and `affine.parallel` combine two values."""

REDUCTION_KINDS = (
    "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu", "minimumf",
    "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori",
)  # fmt: skip
"""An attribute holds a kind as its position here."""
