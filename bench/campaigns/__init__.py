"""Long tests of the verdicts themselves, against Triton's interpreter."""
