"""An IPython shell that keeps its outputs, and shrugs off what has no place in grading."""

import ast
import base64
import builtins
import io
import os
import sys
import traceback
import warnings
from typing import Any

import matplotlib
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from traitlets.config import Config

from autograder.common.limits import Limits
from autograder.common.parsing import QuickTransformer
from autograder.sandbox.obstacles import DeferImportErrors, Obstacles
from autograder.sandbox.outputs import Outputs, error, stream
from autograder.sandbox.pictures import Figures
from autograder.values.delegation import watch_new_threads


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: "GradingShell", name: str) -> None:
        self._shell = shell
        self._name = name

    def write(self, text: str) -> int:
        self._shell.outputs.add(stream(self._name, text))
        return len(text)


class _Results(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        GradingShell.instance().show("execute_result", format_dict)


class _Displays(DisplayPublisher):
    def publish(self, data: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        GradingShell.instance().show("display_data", data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class GradingShell(InteractiveShell):
    outputs = Outputs(Limits())
    figures = Figures()
    obstacles: Obstacles
    passes_obstacles = True  # whether the rest of a cell runs after a statement that meets one
    _latest_error: BaseException | None = None

    @classmethod
    def start(cls) -> "GradingShell":
        """Make the shell, and route this process's printing, warnings and figures to it."""
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(config=config, displayhook_class=_Results, display_pub_class=_Displays)
        shell.input_transformer_manager = QuickTransformer()
        sys.stdout = _Stream(shell, "stdout")
        sys.stderr = _Stream(shell, "stderr")
        # A warning on stderr would cost a plain `assert` cell its mark.
        warnings.showwarning = lambda message, kind, *_, **__: print(f"{kind.__name__}: {message}")
        builtins.input = lambda prompt="", /: ""
        # A student's own folders do not exist here, and their files are all in this one.
        change_folder = os.chdir
        os.chdir = lambda path: change_folder(path) if os.path.isdir(path) else None  # noqa: PTH112
        InteractiveShell.enable_matplotlib(shell, "inline")
        watch_new_threads()
        matplotlib.use = lambda *_, **__: None
        # Or pyplot would draw every open figure after each cell, for a screen that is not there.
        FigureCanvasAgg.draw_idle = lambda *_, **__: None  # type: ignore[method-assign]
        formatter: Any = shell.display_formatter
        formatter.active_types = ["text/plain", "text/markdown", "image/png", "image/jpeg"]
        formatter.formatters["image/png"].for_type(Figure, shell.figures.shown)
        shell.db = {}  # where %cd and %store would write outside the scratch folder
        shell.obstacles = Obstacles(shell.user_ns, lambda _: None)
        return shell

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython would compile every cell an extra time to find this out."""
        may_wait = "await" in raw_cell or "async" in raw_cell
        return may_wait and super().should_run_async(raw_cell, **options)

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        *args: Any,
        **kwargs: Any,
    ) -> bool:
        """Run a cell one statement at a time, and return whether an error ended it."""
        for statement in nodelist:
            self._latest_error = None
            shown = interactivity if statement is nodelist[-1] else "none"
            module = ast.Module([statement], [])
            if self.passes_obstacles:
                module = DeferImportErrors().visit(module)
            failed = await super().run_ast_nodes(module.body, cell_name, shown, *args, **kwargs)
            is_excused = self.obstacles.after_statement(statement, self._latest_error)
            if failed and not (is_excused and self.passes_obstacles and self._may_go_on()):
                return True
        return False

    def _may_go_on(self) -> bool:
        return not isinstance(self._latest_error, KeyboardInterrupt)  # which says that time is up

    def show(self, kind: str, data: dict[str, Any]) -> None:
        as_text = {
            mime: base64.b64encode(content).decode() if isinstance(content, bytes) else content
            for mime, content in data.items()
        }
        self.outputs.add({"output_type": kind, "data": as_text})

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        """Keep the error with the student's own lines only, which is far quicker than IPython's."""
        problem: Any = (exc_tuple or sys.exc_info())[1]
        self._latest_error = problem
        if hasattr(problem, "_render_traceback_"):
            lines = problem._render_traceback_()
        else:
            frames = traceback.walk_tb(getattr(problem, "__traceback__", None))
            own = [pair for pair in frames if pair[0].f_globals is self.user_ns][-8:]
            summary = traceback.StackSummary.extract(own)
            lines = [f"Line {frame.lineno}: {frame.line}\n" for frame in summary]
            lines += traceback.format_exception_only(problem)
        self.outputs.add(error(type(problem).__name__, "".join(lines)))

    def _format_exception_for_storage(self, *_: Any, **__: Any) -> dict[str, Any]:
        """Keep no history of errors: IPython would colour a whole traceback for each."""
        return {}

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def show_usage_error(self, exc: Exception) -> None:
        self.showtraceback((type(exc), exc, None))

    def system(self, cmd: str) -> None:
        print("Shell commands are skipped in grading.")

    def getoutput(self, cmd: str, *args: Any, **kwargs: Any) -> list[str]:
        self.system(cmd)
        return []

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "inline"

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def ask_exit(self) -> None:
        pass
