"""Passing a limit costs that cell, with a reason, and what comes back is not trusted."""

import io
import json
import random

import pytest

from autograder.common.limits import Limits
from autograder.sandbox.channel import BadMessage, pack, receive
from autograder.sandbox.launch import why_no_isolation
from autograder.sandbox.outputs import CUT, Outputs
from autograder.sandbox.runner import Runner, decoded

pytestmark = pytest.mark.skipif(bool(why_no_isolation()), reason="there is no sandbox here")

WAIT = "\nimport time; time.sleep(20)"
EXCESSES = {
    "time": ({"cell_seconds": 0.3}, "while True: pass", "out of time"),
    "time, ignoring the signal": (
        {"cell_seconds": 0.3},
        "import signal; signal.signal(2, signal.SIG_IGN)\nwhile True: pass",
        "out of time",
    ),
    "memory": ({"memory_mb": 100}, "x = bytearray(300_000_000)", "MemoryError"),
    "processes": (
        {"processes": 3},
        f"import os\nfor _ in range(3): os.fork(){WAIT}",
        "too many processes",
    ),
    "threads": (
        {"threads": 5},
        "import threading, time\n"
        f"for _ in range(9): threading.Thread(target=time.sleep, args=[20]).start(){WAIT}",
        "too many threads",
    ),
    "one large file": ({"disk_mb": 1}, "open('f', 'wb').write(bytes(3_000_000))", "disk"),
    "many files": (
        {"disk_mb": 1},
        "for n in range(9): open(str(n), 'wb').write(bytes(400_000))",
        "disk",
    ),
    "deleted files": (
        {"disk_mb": 1},
        "import tempfile\nheld = [tempfile.TemporaryFile() for _ in range(9)]\n"
        f"for file in held: file.write(bytes(400_000)){WAIT}",
        "disk",
    ),
    "file count": ({"files": 20}, "for n in range(50): open(str(n), 'w')", "too many files"),
}


@pytest.mark.parametrize("excess", EXCESSES)
def test_passing_a_limit_costs_that_cell_only(launcher, excess):
    limits, code, reason = EXCESSES[excess]
    with Runner(launcher, {}, Limits(**limits)) as runner:
        runner.run("before = 41")
        assert reason in runner.run(code)[-1]["traceback"][0]
        assert runner.run("print(before + 1)")[0]["text"] == "42\n"


def test_the_notebooks_time_is_limited_too(launcher):
    with Runner(launcher, {}, Limits(notebook_seconds=0.5)) as runner:
        outputs = [runner.run("import time; time.sleep(0.2)") for _ in range(50)]
    assert "seconds were used up" in outputs[4][0]["traceback"][0]


def test_excess_output_is_cut_and_the_cell_finishes(launcher):
    with Runner(launcher, {}, Limits()) as runner:
        outputs = runner.run("for n in range(1000): display(n); print('x' * 1000)\ndone = True")
        assert outputs[-1]["text"] == CUT
        assert len(json.dumps(outputs)) < 60_000
        assert runner.ask({"name": "done"}) is True


def test_a_huge_value_is_not_sent(launcher):
    with Runner(launcher, {}, Limits(value_mb=1)) as runner:
        runner.run("import numpy; big = numpy.ones(200_000)")
        assert decoded(runner.ask({"name": "big"})).reason == "too large"


@pytest.mark.parametrize(
    "forged",
    [b"\xff" * 64, pack({"marks": 100}), pack([{"output_type": "error"}]), pack("x")[:-1] + b"["],
)
def test_forged_messages_earn_nothing_and_stop_nobody(quiz, forged):
    quiz.configure("c.Limits.cell_seconds = 1")
    write = f"import os\nfor fd in range(3, 30):\n    try: os.write(fd, {forged!r})\n    except OSError: pass"
    quiz.submit("bob", quiz.file())
    assert quiz.score(quiz.worked(blank=True, spectrum=write)) == 0
    assert quiz.grade()["bob"] == 7


def random_json(chance, depth=0):
    words = ["output_type", "stream", "error", "display_data", "execute_result", "data", "name"]
    words += ["text", "stdout", "ename", "traceback", "text/plain", "text/html", "image/png"]
    if depth > 2 or chance.random() < 0.3:
        return chance.choice([*words, None, 1e400, -1, 'iVBORw0KGgo"><script>', "\ud800", [], {}])
    if chance.random() < 0.3:
        return [random_json(chance, depth + 1) for _ in range(chance.randrange(3))]
    return {word: random_json(chance, depth + 1) for word in chance.sample(words, 6)}


def test_fuzzed_messages_are_refused_or_reduced_to_text_and_pictures():
    chance, outputs, refused = random.Random(0), Outputs(Limits()), 0
    kinds = ["stream", "error", "display_data", "execute_result"]
    for _ in range(1500):
        message = random_json(chance)
        if isinstance(message, dict):
            message["output_type"] = chance.choice(kinds)
        raw = bytearray(pack(message))
        if chance.random() < 0.3:
            raw[chance.randrange(len(raw))] = chance.randrange(256)
        try:
            outputs.add(receive(io.BytesIO(raw), 10**6))
        except BadMessage:
            refused += 1
        for output in outputs.take():
            assert set(output.get("data", {})) <= {"text/plain"}
    assert refused > 100


@pytest.mark.parametrize(
    "body", [b"[" * 100_000, b"[" + b"0," * 3_000_000 + b"0]", b"9" * 50_000], ids=len
)
def test_a_message_that_would_exhaust_the_grader_is_refused(body):
    with pytest.raises(BadMessage):
        receive(io.BytesIO(len(body).to_bytes(8) + body), 10**8)
