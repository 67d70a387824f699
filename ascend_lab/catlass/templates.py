"""C++ template arguments in Python: `Name<A, B>(x)` is written `Name[A, B](x)`, or `Name(A, B, x)`."""

from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")


class template(Generic[Result]):
    """A function whose first arguments may come in square brackets."""

    def __init__(self, function: Callable[..., Result]) -> None:
        update_wrapper(self, function)
        self._function = function

    def __call__(self, *args: Any, **kwargs: Any) -> Result:
        return self._function(*args, **kwargs)

    def __getitem__(self, arguments: Any) -> Callable[..., Result]:
        return partial(self._function, *(arguments if isinstance(arguments, tuple) else (arguments,)))

    def __repr__(self) -> str:
        return f"<template function {self._function.__name__}>"


class TemplateClass:
    """A class whose constructor's first arguments may come in square brackets."""

    def __class_getitem__(cls, arguments: Any) -> Any:
        bound: Any = partial(cls, *(arguments if isinstance(arguments, tuple) else (arguments,)))
        bound.__dict__[f"Make{cls.__name__}"] = bound
        return bound
