"""Tensors with no GPU behind them, and the recording of the Torch ops on them."""
