"""The cube's instructions, with pyasc's parameter classes."""

__all__: list[str] = []
