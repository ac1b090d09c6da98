"""Runs the Starlark of a `.rules` file.

Starlark is close to a subset of Python. So the text is parsed as Python, held to that subset, and run with no other
names and attributes than those listed here.
"""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Callable
from typing import Any

NODES = """
    Module Expr Assign AugAssign AnnAssign For If Break Continue Pass FunctionDef Return Lambda arguments arg keyword
    Call Name Load Store Constant JoinedStr FormattedValue List Tuple Dict ListComp DictComp comprehension Subscript
    Slice Attribute Starred IfExp BoolOp And Or UnaryOp Not USub UAdd Invert BinOp Add Sub Mult Div FloorDiv Mod BitOr
    BitAnd BitXor LShift RShift Compare Eq NotEq Lt LtE Gt GtE In NotIn
"""
METHODS: dict[type, str] = {
    str: "capitalize count endswith find format index isalnum isalpha isdigit islower isspace istitle isupper join "
    "lower lstrip partition removeprefix removesuffix replace rfind rindex rpartition rsplit rstrip split splitlines "
    "startswith strip title upper",
    list: "append clear extend index insert pop remove",
    dict: "clear get items keys pop popitem setdefault update values",
}
TYPES = {str: "string", type(None): "NoneType"}
#: What Starlark has, and this module does not.
MISSING = ("dir", "getattr", "hasattr", "hash", "repr", "codepoints", "elems")


class StarlarkError(Exception):
    """`span` is the first line and column and the last, from 1."""

    def __init__(self, message: str, span: tuple[int, ...] = ()) -> None:
        super().__init__(message)
        self.span = span


class UnsupportedStarlark(Exception):
    """The program may be valid, but cannot be run here."""


def type_name(value: object) -> str:
    return TYPES.get(type(value), type(value).__name__)


def run(text: str, functions: dict[str, Callable[..., object]], on_call: Callable[[tuple[int, ...]], object]) -> None:
    """Runs a program that may call these functions too. `on_call` gets the place of each call, before it is made."""
    place: tuple[int, ...] = (1, 1, 1, 1)

    def located(function: Callable[..., object], span: tuple[int, ...]) -> Callable[..., object]:
        def call(*values: object, **named: object) -> object:
            nonlocal place
            on_call(place := span)
            return function(*values, **named)

        return call

    names = BUILT_IN | functions
    tree = _Guard().visit(_parsed(text, set(names)))
    guards = {"<call>": located, "<attribute>": _attribute, "<items>": _items}
    try:
        exec(compile(ast.fix_missing_locations(tree), "<rules>", "exec"), {"__builtins__": names | guards})
    except UnsupportedStarlark:
        raise
    except Exception as error:
        raise StarlarkError(str(error), place) from None


def _parsed(text: str, given: set[str]) -> ast.Module:
    if text.startswith("\ufeff"):
        raise StarlarkError("Parse error: invalid input `\ufeff`", (1, 1, 1, 2))
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            compile(tree, "<rules>", "exec")  # which refuses more, such as a repeated argument
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line, column = getattr(error, "lineno", None) or 1, getattr(error, "offset", None) or 1
        raise StarlarkError(f"Parse error: {getattr(error, 'msg', error)}", (line, column, line, column)) from None
    _check_tokens(text)
    nodes = list(ast.walk(tree))
    bound = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    bound |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    for node in nodes:
        if _is_only_python(node, text):
            raise StarlarkError(f"Parse error: {type(node).__name__} is not allowed here", _span(node))
        if isinstance(node, ast.Name) and (node.id not in bound | given or node.id.startswith("__")):
            if node.id in MISSING or node.id in bound:
                raise UnsupportedStarlark(node.id)
            raise StarlarkError(f"Variable `{node.id}` not found", _span(node))
    return tree


def _check_tokens(text: str) -> None:
    """Unlike Python, Starlark has no tabs between tokens, and does not join neighbouring strings."""
    after_string, end = False, (0, 0)
    for token in tokenize.generate_tokens(io.StringIO(text, newline=None).readline):
        (line, column), kind = token.start, tokenize.tok_name[token.type]
        span, is_first = (line, column + 1, line, column + 1), line != end[0]
        if "\t" in token.line[0 if is_first else end[1] : column] and not (is_first and kind in ("NL", "COMMENT")):
            raise StarlarkError("Parse error: tabs are not allowed", span)
        if kind == "INDENT" and "\t" in token.string:
            raise StarlarkError("Parse error: tabs are not allowed", span)
        if after_string and kind in ("STRING", "FSTRING_START"):
            raise StarlarkError("Parse error: unexpected string literal", span)
        after_string = kind in ("STRING", "FSTRING_END") or (after_string and kind in ("NL", "COMMENT"))
        end = token.end


def _is_only_python(node: ast.AST, text: str) -> bool:
    match node:
        case ast.Compare(ops=[_, _, *_]) | ast.For(orelse=[_, *_]) | ast.FunctionDef(decorator_list=[_, *_]):
            return True
        case ast.Assign(targets=[_, _, *_]):
            return True
        case ast.Tuple() if (ast.get_source_segment(text, node) or "").endswith(","):
            return True
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return any(isinstance(item, ast.Starred) for item in items)
        case ast.Dict(keys=keys):
            return None in keys
        case ast.Attribute(ctx=context):
            return isinstance(context, ast.Store)
    return type(node).__name__ not in NODES.split()


def _span(node: ast.AST) -> tuple[int, ...]:
    place = [getattr(node, name, 1) for name in ("lineno", "col_offset", "end_lineno", "end_col_offset")]
    return place[0], place[1] + 1, place[2], place[3] + 1


class _Guard(ast.NodeTransformer):
    """Sends each call, attribute and loop through a function, whose name no program can spell."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if isinstance(node, ast.Attribute):
            return self._call("<attribute>", node.value, ast.Constant(node.attr))
        if isinstance(node, ast.Call):
            node.func = self._call("<call>", node.func, ast.Tuple([*map(ast.Constant, _span(node))], ast.Load()))
        elif isinstance(node, ast.For | ast.comprehension):
            node.iter = self._call("<items>", node.iter)
        return node

    def _call(self, name: str, *arguments: ast.expr) -> ast.Call:
        return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _attribute(value: Any, name: str) -> Any:
    if name in MISSING or (name == "format" and re.search(r"\{[^{}]*[.\[:]", str(value))):
        raise UnsupportedStarlark(name)
    if name not in METHODS.get(type(value), "").split():
        raise StarlarkError(f"Object of type `{type_name(value)}` has no attribute `{name}`")
    return _listed(getattr(value, name)) if name in ("items", "keys", "values") else getattr(value, name)


def _items(value: object) -> object:
    if isinstance(value, str):
        raise StarlarkError("Operation `(iter)` not supported on type `string`")
    return value


def _listed(function: Callable[..., Any]) -> Callable[..., list[Any]]:
    return lambda *values: list(function(*map(_items, values)))


def _fail(*values: object) -> None:
    raise StarlarkError(" ".join(["fail:", *map(str, values)]))


BUILT_IN: dict[str, Any] = {
    **{one.__name__: one for one in (abs, all, any, bool, chr, dict, float, int, len, list, max, min, ord, range)},
    **{one.__name__: one for one in (sorted, str, tuple)},
    **{one.__name__: _listed(one) for one in (enumerate, reversed, zip)},
    "type": type_name,
    "fail": _fail,
}
