"""The checks that need more than one instruction's own parameters."""
