"""What a worker does for each kind of request from the grader."""

import base64
import os
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

from autograder.checks.engine.whole_cell import describe_fault, run_test_cell
from autograder.common.limits import Limits
from autograder.sandbox.obstacles import Obstacles
from autograder.sandbox.outputs import Obstacle, Outputs
from autograder.sandbox.pictures import render
from autograder.sandbox.shell import GradingShell
from autograder.sandbox.student_files import StudentFiles
from autograder.values.encoding import decode
from autograder.values.failures import record_cell
from autograder.values.history import HISTORY
from autograder.values.namespace import answer_request
from autograder.values.reliance import names_behind


class RequestHandler:
    """Make this once the process is in its scratch folder."""

    def __init__(self, shell: GradingShell, limits: Limits) -> None:
        self._shell = shell
        self._files = StudentFiles(os.getcwd())  # noqa: PTH109
        self._saved: dict[int, tuple[dict[str, Any], dict[str, Obstacle]]] = {}
        self._files.install(shell.user_ns)
        shell.user_ns[HISTORY] = ()
        shell.outputs = Outputs(limits)
        shell.obstacles = Obstacles(shell.user_ns, self._files.note_missing)

    def handle(self, request: dict[str, Any]) -> Any:
        shell = self._shell
        namespace = self._shell.user_ns
        match request:
            case {"run": code, "is_test": is_test, "history": history, "cell": number}:
                shell.outputs.take()
                shell.figures.cell = number
                shell.passes_obstacles = not is_test
                result = shell.run_cell(code, store_history=history)
                if not is_test:
                    record_cell(namespace, code, result.error_before_exec or result.error_in_exec)
                return shell.outputs.take()
            case {"draw": name}:
                with suppress(Exception):  # as for a label that is not valid mathematics
                    return base64.b64encode(render(shell.figures.held[name])).decode()
            case {"test": code, "wrong_answers": wrong_answers}:
                return self._test(code, set(wrong_answers))
            case {"obstacle_behind": names}:
                reached = {other for name in names for other in names_behind(namespace, name)}
                # Some of those are attributes, which are not expected to be defined.
                known = namespace.keys() | shell.obstacles.affected.keys()
                obstacle = shell.obstacles.behind({*names, *(reached & known)})
                return obstacle and asdict(obstacle)
            case {"files": _}:
                return self._files.report()
            case {"save": slot}:
                self._saved[slot] = dict(namespace), dict(shell.obstacles.affected)
            case {"restore": slot}:
                names, affected = self._saved[slot]
                namespace.clear()
                namespace.update(names)
                shell.obstacles.affected = dict(affected)
            case _:
                return self._answer(request)
        return None

    def _answer(self, request: dict[str, Any]) -> Any:
        on_error = partial(self._shell.obstacles.after_call, request["name"])
        return answer_request(self._shell.user_ns, request, on_error)

    def _test(self, code: str, wrong_answers: set[str]) -> Any:
        """Return the test cell's verdicts, or as text the error that it ended in."""
        try:
            verdicts = run_test_cell(
                code, lambda asked: decode(self._answer(asked)), lambda: wrong_answers
            )
        except Exception as error:
            return describe_fault(error)
        return [asdict(verdict) for verdict in verdicts]
