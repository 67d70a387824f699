"""Kernels written as a learner would write them. Traces point at these lines."""
