"""Triton launches: compiled to IR and recorded, never run."""
