"""Small cube kernels, one for each way into L0A."""
