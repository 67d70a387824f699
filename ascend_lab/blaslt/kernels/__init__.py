"""The kernel behind every aclblasLt call. Traces point at these lines."""
