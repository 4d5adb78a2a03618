"""Finds a library."""
