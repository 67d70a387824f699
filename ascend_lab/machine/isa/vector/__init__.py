"""The vector unit. Every instruction finds its bytes through `addressing`."""
