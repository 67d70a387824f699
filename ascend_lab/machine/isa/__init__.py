"""The instruction set. Each builder checks its documented limits and returns an `Instruction`."""
