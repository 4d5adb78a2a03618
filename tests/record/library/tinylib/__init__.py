"""A small library of kernels, for the tests of `lark record` and `lark scan`."""
