"""Shows the kernels of a program, and why neighbouring ones are not fused."""
