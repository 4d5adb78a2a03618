"""A GPU for a program that runs on LARK's own Python, whose PyTorch has none."""
