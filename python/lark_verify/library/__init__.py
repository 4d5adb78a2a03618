"""Loading a kernel library without its dependencies or its compiled parts."""
