"""The SSA IR: operations, types, attributes, op definitions and the verifier."""
