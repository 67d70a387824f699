"""Kernels that the lessons lean on. Traces and findings point at their lines."""
