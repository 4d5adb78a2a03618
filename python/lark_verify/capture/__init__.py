"""Runs a task with no GPU, and writes down what its wrapper and its reference do."""
