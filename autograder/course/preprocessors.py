"""Our two steps in nbgrader's making of a student's notebook."""

import ast
import base64
import re
import textwrap
from typing import Any

from nbgrader.preprocessors import ClearSolutions, NbGraderPreprocessor

from autograder import check
from autograder.checks.engine.public import SAFE_TO_SHOW
from autograder.notebooks.cells import Role, as_cell


class PlaceholderStubs(ClearSolutions):
    """Leaves `name = ...` or `return ...` where nbgrader leaves a line that raises.

    A notebook of plain `assert` cells keeps nbgrader's stub, which its tests may rely on.
    """

    def preprocess(self, nb: Any, resources: Any) -> Any:
        tests = [cell for cell in map(as_cell, nb.cells) if cell.role is Role.TEST]
        self._checks = "\n".join(cell.source for cell in tests if cell.uses_checks)
        return super().preprocess(nb, resources)

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> Any:
        if not (self._checks and cell.cell_type == "code" and as_cell(cell).role is Role.ANSWER):
            return super().preprocess_cell(cell, resources, cell_index)
        begin, end = self.begin_solution_delimeter, self.end_solution_delimeter
        if begin not in cell.source:
            cell.source = self._stub("", cell.source)
            return cell, resources
        region = rf"^([ \t]*).*{re.escape(begin)}.*\n((?:.*\n)*?).*{re.escape(end)}.*$"
        cell.source = re.sub(region, lambda m: self._stub(m[1], m[2]), cell.source, flags=re.M)
        if begin in cell.source or end in cell.source:
            raise RuntimeError(f"its {begin} and {end} lines do not pair up")
        return cell, resources

    def _stub(self, indent: str, solution: str) -> str:
        try:
            statements = ast.parse(textwrap.dedent(solution)).body
        except SyntaxError:  # a magic, or part of a statement
            statements = []
        nodes = [node for statement in statements for node in ast.walk(statement)]
        if indent:
            lines = ["return ..." if any(isinstance(n, ast.Return) for n in nodes) else "pass"]
        else:
            bound = [n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store]
            bound += [n.name for n in statements if isinstance(n, ast.FunctionDef)]
            checked = re.findall(r"""\(\s*["'](\w+)["']""", self._checks)
            lines = [f"{name} = ..." for name in dict.fromkeys(bound) if name in checked]
        return textwrap.indent("\n".join(["# YOUR CODE HERE", *lines]), indent)


class SealAnswers(NbGraderPreprocessor):
    """Encodes a visible check whose text would show its answer, which hides it from a glance."""

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> Any:
        test = as_cell(cell)
        if test.role is Role.TEST and test.uses_checks and _shows_answer(test.source):
            code = base64.b64encode(test.source.encode()).decode()
            cell.source = f'from autograder import check\ncheck.sealed("{code}")'
        return cell, resources


def _shows_answer(source: str) -> bool:
    """Whether the code mentions a check that is not declared safe to show."""
    mentioned = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute(attr=name) | ast.alias(name=name) | ast.Call(func=ast.Name(name)):
                mentioned.add(name)
    return bool(mentioned & (set(check.__all__) - SAFE_TO_SHOW))
