"""A library module that imports only what is used, so most dependencies need not be installed.

Its top-level statements run in order, as usual, but for two things. Imports and effect-free
definitions wait until their name is first needed. And a statement that fails does not fail the
import: each name that it binds or may change becomes unusable, and says why when it is used.
"""

import __future__

import ast
import builtins
import importlib
import importlib.util
import sys
import threading
from collections.abc import Callable
from functools import partial
from logging import Logger
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NoReturn

from lark_verify.library import caveats
from lark_verify.library.statements import Statements, bound_names, effect_paths, imported_name
from lark_verify.problems import (
    LIBRARY_LACKS_IT,
    LIBRARY_NEEDS_IT,
    Place,
    Problem,
    Unsupported,
    describe,
    lost_module,
)
from lark_verify.sizes.calls import rewritten

_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
_UNCHANGEABLE = (bool, int, float, str, bytes, tuple, frozenset, type(None), Logger)
_THREAD_SECONDS = 120
_CONTAINERS = (dict, list, set)
_ONLY_BINDS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)


class Unavailable(Unsupported):
    """A name of the library is used whose definition could not run."""

    def __init__(self, message: str, place: Place | None = None, cause: str = "") -> None:
        super().__init__(message, place)
        self.cause = cause


class Lost(Unavailable):
    """The same, because the library imports a part of itself that it does not have."""

    status = "error"


def attempt(action: Callable[[], object]) -> BaseException | None:
    """Runs library code whose failure matters only if its result is used."""
    known = len(Unsupported.raised)
    try:
        action()
        return Unsupported.raised[known] if len(Unsupported.raised) > known else None
    except (Exception, Problem) as error:
        return error
    finally:
        del Unsupported.raised[known:]


class _Builtins(dict[str, Any]):
    """Python looks here for a global name that the module's dict lacks."""

    def __init__(self, runner: "Runner") -> None:
        super().__init__(vars(builtins), globals=runner.all_globals, __import__=_noting_import)
        self.runner = runner

    def __missing__(self, name: str) -> Any:
        if sys._getframe(1).f_globals is self.runner.namespace:  # and not `inspect`, say
            self.runner.resolve(name)
        return self.runner.namespace[name]


def _noting_import(name: str, *args: Any, **kwargs: Any) -> ModuleType:
    try:
        return builtins.__import__(name, *args, **kwargs)
    except ModuleNotFoundError as error:
        caveats.note(caveats.Kind.MISSING, error.name or name)
        if not lost_module(error):
            error.add_note(LIBRARY_NEEDS_IT)
        raise


def runner_of(namespace: dict[str, Any]) -> "Runner | None":
    """The runner behind a module's dict, if it is a library module."""
    return getattr(namespace.get("__builtins__"), "runner", None)


def _all_runners() -> list["Runner"]:
    modules = [module for module in sys.modules.values() if type(module) is LibraryModule]
    return [runner for module in modules if (runner := runner_of(vars(module)))]


class LibraryModule(ModuleType):
    __is_library__ = True

    def __getattribute__(self, name: str) -> Any:
        namespace = super().__getattribute__("__dict__")
        if name not in namespace and (runner := runner_of(namespace)):
            runner.resolve(name)
            if name == "__all__" and name not in namespace:
                return runner.public_names()
        return super().__getattribute__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        runner = runner_of(vars(self))
        if runner and name in runner.waiting:
            if getattr(value, "__name__", None) == f"{self.__name__}.{name}":
                return  # An ordinary import would have loaded this submodule before the binding.
            attempt(partial(runner.resolve, name))  # Earlier importers get the original.
        super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        runner = runner_of(vars(self))
        return sorted({*vars(self), *(runner.waiting if runner else ())})


class Runner:
    """Runs the statements of one module."""

    def __init__(
        self, module: ModuleType, source: str, file: str, replaced: dict[str, Any]
    ) -> None:
        self.namespace = vars(module)
        self.waiting: dict[str, Callable[[], None]] = {}
        self.as_imported: dict[str, Any] = {}  # each name's value when the import had ended
        self._binding: dict[str, threading.RLock] = {}  # A second thread waits for the first.
        self._file = file
        self._statements = Statements(source, file)
        self._replaced = replaced
        self._flags = 0
        self._builtins = self.namespace["__builtins__"] = _Builtins(self)

    def run(self) -> None:
        self.namespace.update(self._replaced, __doc__=ast.get_docstring(self._statements.tree))
        self._run_block(self._statements.tree.body)
        self.as_imported = dict(self.namespace)

    def resolve(self, name: str) -> None:
        """Runs the statement that a name is waiting for, if there is one."""
        if name in self.namespace:
            return
        lock = self._binding.setdefault(name, threading.RLock())
        if not lock.acquire(timeout=_THREAD_SECONDS):
            raise Unsupported(f"threads wait for each other to load {name} of {self._file}")
        try:
            if name not in self.namespace and name in self.waiting:
                self._bind(name)
        finally:
            lock.release()

    def _bind(self, name: str) -> None:
        bind = self.waiting.pop(name)
        try:
            bind()
        except BaseException:
            self.waiting[name] = bind
            raise
        if self.as_imported:
            self.as_imported.setdefault(name, self.namespace[name])

    def all_globals(self) -> dict[str, Any]:
        """Stands in for `globals()`, whose caller may look for any name."""
        for name in list(self.waiting):
            attempt(partial(self.resolve, name))
        return self.namespace

    def public_names(self) -> list[str]:
        return [name for name in {**self.namespace, **self.waiting} if not name.startswith("_")]

    def _run_block(self, block: list[ast.stmt]) -> None:
        for statement in block:
            names = bound_names(statement) if self._replaced else set()
            if not names or not names <= self._replaced.keys():
                self._guarded(statement, partial(self._run_statement, statement))
                self.namespace.update(self._replaced)

    def _guarded(self, statement: ast.stmt, action: Callable[[], object]) -> None:
        error = attempt(action)
        if error is None:
            return
        cause = self._cause(statement, error)
        stored, passed = self._statements.may_change(statement)
        changeable = {n for n in passed if not isinstance(self.namespace.get(n), _UNCHANGEABLE)}
        self._spoil(stored | changeable, cause)
        for path in effect_paths(statement):
            attempt(partial(self._spoil_elsewhere, path, cause))
        if not isinstance(statement, _ONLY_BINDS) or not stored:
            caveats.note(caveats.Kind.FAILED, f"{self._file}:{statement.lineno}")

    def _spoil(self, names: set[str], cause: str) -> None:
        for name in names:
            self._wait(name, partial(self._refuse, name, cause))

    def _spoil_elsewhere(self, path: list[str], cause: str) -> None:
        """A failed `other.X = ...`, `other.TABLE.update(...)` or `register(...)` leaves another
        module's state unfinished.
        """
        module = sys.modules[self.namespace["__name__"]]
        owner = module
        value: Any = module
        for name in path:
            if not isinstance(value, ModuleType):
                break
            owner, value = value, getattr(value, name)
        if isinstance(value, FunctionType) and (runner := runner_of(value.__globals__)):
            stored, passed = runner._statements.may_change_in(value.__name__)
            containers = {n for n in passed if isinstance(runner.namespace.get(n), _CONTAINERS)}
            runner._spoil(stored | containers, cause)
        elif isinstance(value, _CONTAINERS):
            for runner in _all_runners():
                runner._spoil({n for n, held in runner.namespace.items() if held is value}, cause)
        elif owner is not module and name == path[-1] and (runner := runner_of(vars(owner))):
            runner._spoil({name} & runner._statements.variables, cause)

    def _cause(self, statement: ast.stmt, error: BaseException) -> str:
        place = Place(self._file, statement.lineno)
        return getattr(error, "cause", "") or f"{place} cannot run here ({describe(error)})"

    def _refuse(self, name: str, cause: str, is_lost: bool = False) -> NoReturn:
        message = f"{self.namespace['__name__']}.{name} is needed, and {cause}"
        if is_lost:
            raise Lost(f"{message}; {LIBRARY_LACKS_IT}", None, cause)
        raise Unavailable(message, None, cause)

    def _wait(self, name: str, bind: Callable[[], None]) -> None:
        self.namespace.pop(name, None)
        self.as_imported.pop(name, None)
        self._builtins.pop(name, None)
        self.waiting[name] = bind

    def _defer(self, name: str, statement: ast.stmt, action: Callable[[], object]) -> None:
        def bind() -> None:
            if (error := attempt(action)) is not None:
                is_lost = isinstance(error, Lost) or bool(lost_module(error))
                self._refuse(name, self._cause(statement, error), is_lost)

        self._wait(name, bind)

    def _run_statement(self, statement: ast.stmt) -> None:
        match statement:
            case ast.ImportFrom(module="__future__"):
                if any(alias.name == "annotations" for alias in statement.names):
                    self._flags = _LAZY_ANNOTATIONS
            case ast.Import():
                for alias in statement.names:
                    self._import(ast.copy_location(ast.Import([alias]), statement), alias)
            case ast.ImportFrom():
                self._import_from(statement)
            case ast.If():
                test = compile(ast.Expression(statement.test), self._file, "eval")
                self._run_block(statement.body if eval(test, self.namespace) else statement.orelse)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                if self._statements.can_wait(statement):
                    self._defer(statement.name, statement, partial(self._define, statement))
                else:
                    self._define(statement)
            case ast.Delete():
                for name in bound_names(statement):
                    self.resolve(name)
                self._execute(statement)
            case _:
                self._execute(statement)

    def _execute(self, statement: ast.stmt, flags: int = 0) -> None:
        tree = rewritten(ast.Module([statement], []))
        code = compile(tree, self._file, "exec", self._flags | flags, True)
        exec(code, self.namespace)
        for name in bound_names(statement) & self.namespace.keys():
            self.waiting.pop(name, None)

    def _define(self, statement: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> None:
        """Annotations name many classes that nothing else needs, so they stay text if they can."""
        if isinstance(statement, ast.ClassDef):
            if attempt(partial(self._execute, statement)) is not None:
                self._execute(statement, _LAZY_ANNOTATIONS)
        else:
            self._execute(statement, 0 if statement.decorator_list else _LAZY_ANNOTATIONS)

    def _import(self, statement: ast.Import, alias: ast.alias) -> None:
        name = imported_name(alias)
        if alias.asname is None and "." in alias.name:
            # Several of these may share their first name, so they cannot each wait for it.
            if (
                attempt(partial(self._execute, statement)) is not None
                and name not in self.namespace
            ):
                self._defer(name, statement, partial(self._execute, statement))
        elif alias.name in sys.modules or self._must_import_now(name, is_module=True):
            self._guarded(statement, partial(self._execute, statement))
        else:
            self._defer(name, statement, partial(self._execute, statement))

    def _must_import_now(self, name: str, is_module: bool) -> bool:
        for_effect = is_module and self._statements.is_unused(name)
        return for_effect or name in self._statements.set_by_functions

    def _import_from(self, statement: ast.ImportFrom) -> None:
        relative = "." * statement.level + (statement.module or "")
        source = importlib.util.resolve_name(relative, self.namespace["__package__"])
        self._offer_submodule(source, statement)
        aliases = statement.names
        if aliases[0].name == "*":
            module = importlib.import_module(source)
            public = [name for name in vars(module) if not name.startswith("_")]
            aliases = [ast.alias(name) for name in getattr(module, "__all__", public)]
        for alias in aliases:
            name = imported_name(alias)
            loaded = vars(sys.modules[source]) if source in sys.modules else {}
            if alias.name in loaded:
                self.waiting.pop(name, None)
                self.namespace[name] = loaded[alias.name]
                continue
            self._defer(name, statement, partial(self._bind_imported, name, source, alias.name))
            if self._must_import_now(name, is_module=statement.module is None):
                attempt(partial(self.resolve, name))

    def _offer_submodule(self, source: str, statement: ast.ImportFrom) -> None:
        """In a package, `from .part import name` binds `part` too."""
        package = self.namespace["__name__"]
        part = source.removeprefix(f"{package}.").partition(".")[0]
        if not source.startswith(f"{package}.") or part in self.namespace or part in self.waiting:
            return
        folder = Path(self._file).parent
        if (folder / part).is_dir() or (folder / f"{part}.py").is_file():

            def bind() -> None:
                self.namespace[part] = importlib.import_module(f"{package}.{part}")

            self._defer(part, statement, bind)

    def _bind_imported(self, name: str, source: str, member: str) -> None:
        """Binds what the import would have found, had it run in its turn."""
        module = builtins.__import__(source, fromlist=[member])
        runner = runner_of(vars(module))
        if runner and member in runner.as_imported:
            self.namespace[name] = runner.as_imported[member]
        elif hasattr(module, member):
            self.namespace[name] = getattr(module, member)
        else:
            self.namespace[name] = importlib.import_module(f"{source}.{member}")
