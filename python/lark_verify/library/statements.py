"""What a module's top-level statements bind and may change, and which of them can wait."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

type Function = ast.FunctionDef | ast.AsyncFunctionDef

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_SCOPES = (*_DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

# Decorators that register nothing anywhere, by the last part of their name.
_PURE_DECORATORS = {
    *("jit", "constexpr_function", "autotune", "heuristics"),
    *("cache", "lru_cache", "cached_property", "contextmanager", "dataclass", "total_ordering"),
    *("abstractmethod", "classmethod", "staticmethod", "property", "setter"),
    *("final", "overload", "override", "runtime_checkable", "inference_mode", "no_grad"),
}


def imported_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _bindings(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(node, _DEFINITIONS):
        yield node.name, node
    elif isinstance(node, ast.alias):
        yield imported_name(node), node
    elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        yield node.id, node
    elif not isinstance(node, _SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from _bindings(child)


def bound_names(statement: ast.stmt) -> set[str]:
    return {name for name, _ in _bindings(statement)}


def names_in(*nodes: ast.AST) -> set[str]:
    return {n.id for node in nodes for n in ast.walk(node) if isinstance(n, ast.Name)}


def _root(node: ast.expr) -> set[str]:
    """The `a` of `a.b[c].d`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _path(node: ast.expr) -> list[str]:
    """The `[a, b]` of `a.b[c]` or `a.b(c)`. Empty if it does not start with a name."""
    if isinstance(node, ast.Call | ast.Subscript):
        return _path(node.func if isinstance(node, ast.Call) else node.value)
    if isinstance(node, ast.Attribute):
        start = _path(node.value)
        return [*start, node.attr] if start else []
    return [node.id] if isinstance(node, ast.Name) else []


def effect_paths(statement: ast.stmt) -> list[list[str]]:
    """What a statement stores into, decorates with, or calls or passes for the effect alone."""
    nodes: list[ast.expr] = []
    for node in _run_at_once(statement):
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            nodes.append(node)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            nodes += [node.value, *(a for a in node.value.args if isinstance(a, ast.Name))]
        elif isinstance(node, _DEFINITIONS):
            nodes += node.decorator_list
    return [path for path in map(_path, nodes) if path]


def _run_at_once(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a statement, but for the bodies of the functions that it defines."""
    yield node
    skipped = node.body if isinstance(node, _FUNCTIONS) else []
    for child in ast.iter_child_nodes(node):
        if child not in skipped:
            yield from _run_at_once(child)


def _decorator_arguments(node: Function | ast.ClassDef) -> list[ast.AST] | None:
    """`None` if a decorator may have an effect."""
    arguments: list[ast.AST] = []
    for decorator in node.decorator_list:
        if isinstance(decorator, ast.Call):
            arguments += [*decorator.args, *decorator.keywords]
            decorator = decorator.func
        if getattr(decorator, "attr", getattr(decorator, "id", "")) not in _PURE_DECORATORS:
            return None
    return arguments


def _defaults(node: Function) -> list[ast.AST]:
    return [*node.args.defaults, *filter(None, node.args.kw_defaults)]


class Statements:
    """The parsed source of one module."""

    def __init__(self, source: str, file: str) -> None:
        self.source = source
        self.tree = ast.parse(source, file)
        bindings = list(_bindings(self.tree))
        self.variables = {name for name, node in bindings if isinstance(node, ast.Name)}
        self._functions = {name: node for name, node in bindings if isinstance(node, _FUNCTIONS)}
        counts = Counter(name for name, _ in bindings)
        self._rebound = {name for name, count in counts.items() if count > 1}

    @cached_property
    def set_by_functions(self) -> set[str]:
        """The names that some function declares `global`. Walking the tree would be slower."""
        declarations = re.findall(r"\bglobal\s((?:[\w, ]|\\\n)+)", self.source)
        return set(re.findall(r"\w+", " ".join(declarations)))

    def is_unused(self, name: str) -> bool:
        """An import of a name that is never used is there for its effects."""
        return not re.search(rf"\b{name}\.", self.source) and name not in self._used

    @cached_property
    def _used(self) -> set[str]:
        return names_in(self.tree)

    def can_wait(self, node: Function | ast.ClassDef) -> bool:
        """Whether a definition has no effect, and gives the same whenever it runs."""
        arguments = _decorator_arguments(node)
        if arguments is None or node.name.startswith("__") or node.name in self.set_by_functions:
            return False
        if names_in(*node.decorator_list) & self._rebound:
            return False
        if not isinstance(node, ast.ClassDef):
            annotations = [a.annotation for a in ast.walk(node.args) if isinstance(a, ast.arg)]
            changing = node.decorator_list and names_in(*filter(None, annotations)) & self._rebound
            return not changing and not names_in(*arguments, *_defaults(node))
        if (
            node.keywords
            or "__init_subclass__" in self.source
            or names_in(*node.bases) & self._rebound
        ):
            return False
        for member in node.body:
            if isinstance(member, _FUNCTIONS):
                arguments += [*member.decorator_list, *_defaults(member)]
            else:
                arguments.append(getattr(member, "value", None) or member)
        return not names_in(*arguments) & (self.variables | self._rebound)

    def may_change_in(self, function: str) -> tuple[set[str], set[str]]:
        """`may_change`, for a call to one of the module's functions."""
        return self.may_change(ast.Expr(ast.Call(ast.Name(function), [], [])))

    def may_change(self, statement: ast.stmt) -> tuple[set[str], set[str]]:
        """The names that a statement may rebind or store into, and the variables that it may pass
        to other code. Both follow calls to the module's own functions.
        """
        stored, passed = bound_names(statement), set[str]()
        pending, followed = list(_run_at_once(statement)), set[str]()
        while pending:
            node = pending.pop()
            if isinstance(node, ast.Global):
                stored.update(node.names)
            elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(
                node.ctx, ast.Load
            ):
                stored |= _root(node) & (self.variables | self._functions.keys())
            elif isinstance(node, ast.Call):
                operands = [node.func, *node.args, *(keyword.value for keyword in node.keywords)]
                passed.update(*map(_root, operands))
            elif isinstance(node, _DEFINITIONS):
                passed.update(*map(_root, node.decorator_list))
            for name in (passed & self._functions.keys()) - followed:
                followed.add(name)
                pending += ast.walk(self._functions[name])
        return stored, passed & self.variables
