"""Tells what our environment stopped from what the student got wrong, and follows its effects.

An obstacle is a missing package or file, the network, or anything that the sandbox refuses. The
statement that meets one is passed over, and the names that it would have set become `affected`, as
does whatever is computed from them. A test that fails on such a name is not the student's fault.
"""

import ast
import builtins
import errno
import re
import traceback
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any, NoReturn

from IPython.core.error import UsageError

from autograder.common.code_names import names_in, words_in
from autograder.sandbox.outputs import Obstacle

_MACHINE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ENFILE, errno.EROFS)
_ONLY_WRITE = ("save", "to_", "write", "dump", "export")  # how such methods' names begin
_ANY_UNDEFINED = "*"  # stands for all that a failed `import *` or `%run` would have defined
_ON_FAILED_IMPORT = "__failed_import__"


class Obstacles:
    """What has been stopped in one namespace. `on_missing` is told of each absent module's file."""

    def __init__(self, namespace: dict[str, Any], on_missing: Callable[[str], None]) -> None:
        self._namespace = namespace
        self._on_missing = on_missing
        self.affected: dict[str, Obstacle] = {}
        self._has_failed_import = False
        setattr(builtins, _ON_FAILED_IMPORT, self._failed_import)

    def behind(self, names: Iterable[str]) -> Obstacle | None:
        """Return the obstacle that affects any of these names."""
        for name in sorted(names):
            if name in self.affected:
                return self.affected[name]
            if isinstance(value := self._namespace.get(name), _Missing):
                return _obstacle_in(vars(value)["_error"])
            is_undefined = name not in self._namespace and not hasattr(builtins, name)
            if is_undefined and _ANY_UNDEFINED in self.affected:
                return self.affected[_ANY_UNDEFINED]
        return None

    def after_statement(self, statement: ast.stmt, error: BaseException | None) -> bool:
        """Follow a statement that has run, and return whether an obstacle touched it."""
        met = _obstacle_in(error)
        if not (met or self.affected or self._has_failed_import):
            return False
        names = names_in(statement)
        used = names.reads | names.reads_later
        if _runs_magic(statement):
            used |= words_in(ast.unparse(statement)) & self._namespace.keys()
        if isinstance(error, NameError) and error.name:
            used |= {error.name}  # which a function that it called may have lacked
        obstacle = met or self.behind(used)
        if obstacle is None:
            if error is None and isinstance(statement, ast.Assign | ast.FunctionDef):
                self.affected = {n: o for n, o in self.affected.items() if n not in names.binds}
            return False
        if _runs_a_file(statement):
            self.affected[_ANY_UNDEFINED] = obstacle
        self.affected |= dict.fromkeys(names.binds | self._may_change(statement, used), obstacle)
        return True

    def after_call(self, function: str, error: BaseException) -> None:
        """Note an error that a check's call of the student's function ended in."""
        if obstacle := _obstacle_in(error):
            self.affected[function] = obstacle

    def _may_change(self, statement: ast.stmt, used: frozenset[str]) -> set[str]:
        """The student's own objects that a statement could have altered in place."""
        match statement:
            case ast.Assign(targets) if not any(
                isinstance(target, ast.Subscript | ast.Attribute) for target in targets
            ):
                return set()
            case ast.FunctionDef() | ast.Expr(ast.Call(ast.Name("print" | "display"))):
                return set()
            case ast.Expr(ast.Call(ast.Attribute(attr=name))) if name.startswith(_ONLY_WRITE):
                return set()
        if _runs_magic(statement):  # whose own assignments are hidden in a string
            return {name for name in words_in(ast.unparse(statement)) if not self._is_library(name)}
        return {name for name in used if name in self._namespace and not self._is_library(name)}

    def _is_library(self, name: str) -> bool:
        value = self._namespace.get(name)
        if isinstance(value, ModuleType | _Missing):
            return True
        return isinstance(value, type) or (
            hasattr(type(value), "__code__") and value.__module__ != "__main__"
        )

    def _failed_import(self, error: BaseException, name: str) -> "_Missing":
        self._has_failed_import = True
        if isinstance(error, ImportError) and error.name:
            self._on_missing(f"{error.name.replace('.', '/')}.py")
        if name == _ANY_UNDEFINED:
            self.affected[name] = _obstacle_in(error) or Obstacle(repr(error))
        return _Missing(error)


class _Missing:
    """Stands for what could not be imported, and raises that error when it is used."""

    def __init__(self, error: BaseException) -> None:
        self.__dict__["_error"] = error

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise self.__dict__["_error"].with_traceback(None)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # how Python and IPython ask what an object can do
            raise AttributeError(name)
        self._refuse()

    __call__ = __setattr__ = __getitem__ = __iter__ = __len__ = __mro_entries__ = _refuse
    __bool__ = __float__ = __index__ = __array__ = __eq__ = __lt__ = __gt__ = __neg__ = _refuse
    __add__ = __sub__ = __mul__ = __truediv__ = __pow__ = __matmul__ = _refuse
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rpow__ = __rmatmul__ = _refuse


class DeferImportErrors(ast.NodeTransformer):
    """Makes an import that fails cost nothing until what it names is used."""

    def visit(self, node: ast.AST) -> Any:
        return node if isinstance(node, ast.expr) else super().visit(node)  # which holds no import

    def visit_Try(self, node: ast.Try) -> ast.AST:
        return node  # the student has said what to do without it

    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        return [self._guarded(ast.Import([alias]), alias, node) for alias in node.names]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        if node.module == "__future__":
            return [node]
        return [
            self._guarded(ast.ImportFrom(node.module, [alias], node.level), alias, node)
            for alias in node.names
        ]

    def _guarded(self, single: ast.stmt, alias: ast.alias, original: ast.stmt) -> ast.stmt:
        name = alias.asname or alias.name.partition(".")[0]
        fallback = f"{_ON_FAILED_IMPORT}(__error__, {name!r})"
        # `import scipy.absent` must not take away a `scipy` that is there.
        if name != _ANY_UNDEFINED:
            fallback = f"{name} = globals().get({name!r}, {fallback})"
        guard: Any = ast.parse(f"try: pass\nexcept (ImportError, OSError) as __error__: {fallback}")
        guard.body[0].body = [single]
        for node in ast.walk(guard):
            ast.copy_location(node, original)
        return guard.body[0]


def _runs_a_file(statement: ast.stmt) -> bool:
    return bool(re.search(r"\bexec\(|\brun_path\(|run_line_magic\('run'", ast.unparse(statement)))


def _runs_magic(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(attr="run_line_magic" | "run_cell_magic"))):
            return True
    return False


def _obstacle_in(error: BaseException | None) -> Obstacle | None:
    """Look through an error, and those that led to it, for one that our environment raises."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        if isinstance(error, ImportError | OSError | UsageError):
            cause = "".join(traceback.format_exception_only(error)).strip()
            return Obstacle(cause[:300], getattr(error, "errno", None) in _MACHINE_ERRORS)
        error = error.__cause__ or error.__context__
    return None
