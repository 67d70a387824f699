"""What `jit` learns from a kernel's text, and the one change that it makes to it."""

import ast
import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ...machine.sites import is_library


def names_used(function: FunctionType) -> set[str]:
    """Every name in the function, and in the user's functions and classes that it refers to."""
    names: set[str] = set()
    seen: set[int] = set()
    waiting: list[Any] = [function]
    while waiting:
        item = waiting.pop()
        item = getattr(item, "__dict__", {}).get("__wrapped__", item)
        if id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, type):
            waiting += vars(item).values()
        elif isinstance(item, FunctionType) and not is_library(item.__code__.co_filename):
            own = {name for code in _nested(item.__code__) for name in code.co_names}
            names |= own
            referred = [item.__globals__[name] for name in own if name in item.__globals__]
            referred += _closure_values(item)
            waiting += referred
            for module in (value for value in referred if isinstance(value, ModuleType)):
                # Of other modules only the kernels count, or this would walk through all of numpy.
                waiting += [
                    value for name in own if hasattr(value := vars(module).get(name), "kernel_options")
                ]
    return names


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _closure_values(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:
            continue


class _IterateAsLoop(ast.NodeTransformer):
    changed = False

    def visit_With(self, node: ast.With) -> ast.AST:
        self.generic_visit(node)
        call, target = node.items[0].context_expr, node.items[0].optional_vars
        if (
            len(node.items) > 1
            or not isinstance(call, ast.Call)
            or getattr(call.func, "attr", "") != "iterate"
        ):
            return node
        self.changed = True
        loop = ast.For(target or ast.Name("_iteration", ast.Store()), call, node.body, [], None)
        return ast.copy_location(loop, node)


def with_iterate_as_loop(function: FunctionType) -> FunctionType:
    """The function with each `with matmul.iterate() as i:` turned into the loop that it is in pyasc."""
    code = function.__code__
    if not any("iterate" in nested.co_names for nested in _nested(code)):
        return function
    try:
        lines, first_line = inspect.getsourcelines(code)
    except OSError:
        return function
    # An `if` around an indented definition keeps its columns, and its multi-line strings, as they are.
    indented = lines[0][0].isspace()
    tree = ast.parse("if True:\n" * indented + "".join(lines))
    ast.increment_lineno(tree, first_line - 1 - indented)
    definition = next(node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    rewriter = _IterateAsLoop()
    rewriter.visit(definition)
    if not rewriter.changed:
        return function

    # Compiling inside a function with the same free names lets the new code keep the old closure.
    module = ast.parse(f"def enclosing({', '.join(code.co_freevars)}): pass")
    assert isinstance(module.body[0], ast.FunctionDef)
    module.body[0].body = [definition]
    if code.co_name not in code.co_freevars:
        module.body[0].body.insert(0, ast.Global([code.co_name]))
    compiled = compile(ast.fix_missing_locations(module), code.co_filename, "exec")
    new_code = next(nested for nested in _nested(compiled) if nested.co_name == code.co_name)
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    closure = tuple(cells[name] for name in new_code.co_freevars)
    rewritten = FunctionType(
        new_code, function.__globals__, function.__name__, function.__defaults__, closure
    )
    rewritten.__kwdefaults__ = function.__kwdefaults__
    return rewritten
