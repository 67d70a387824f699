"""Gives each pyasc method its C++ name too."""


class CppSpelling:
    """A subclass's `set_fix_split` is also its `SetFixSplit`, and so on for each public method."""

    def __init_subclass__(cls) -> None:
        for name, method in list(vars(cls).items()):
            if callable(method) and name.islower() and not name.startswith("_"):
                setattr(cls, name.title().replace("_", "").replace("Workspace", "WorkSpace"), method)
