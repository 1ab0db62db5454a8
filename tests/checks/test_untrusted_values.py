"""Whatever `decode` lets through, every check gives a verdict on it."""

import base64
import random
import tracemalloc

import numpy as np
import pytest
from checks.fuzzing import CHECKS, Replying, reply
from checks.marking import verdict_on

from autograder import check
from autograder.checks.engine import session
from autograder.checks.engine.verdict import State
from autograder.values.encoding import Unusable, decode


def verdicts_on(value, checks=CHECKS):
    with session.using(replying := Replying(value)):
        for each in checks:
            each("answer")
    return replying.verdicts


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_no_check_raises(seed):
    rng, decoded = random.Random(seed), 0
    for _ in range(150):
        try:
            value = decode(reply(rng))
        except Exception:
            continue
        decoded += 1
        for verdict in verdicts_on(value, rng.sample(CHECKS, 20)):
            assert len(verdict._repr_html_().encode()) < 2000
    assert decoded > 100


def zeros(*shape):
    return ["array", list(shape), "|i1", base64.b64encode(bytes(int(np.prod(shape)))).decode()]


@pytest.mark.parametrize(
    "data",
    [
        zeros(10**8, 10**8, 0),
        zeros(3000, 3000),
        ["list", *[["series", zeros(1), zeros(1), None]] * 2000],
        ["set", *range(100_000)],
    ],
)
def test_a_costly_value_is_too_large(data):
    assert decode(data) == Unusable("too large")


@pytest.mark.parametrize(
    "data",
    [
        ["array", [1], "|O", "AAAAAAAAAAA="],
        ["array", [1], "(1000000000,)f8", ""],
        ["array", [-1], "<f8", ""],
        ["set", ["complex", 1.0, 2.0]],
        ["unusable", "right", "", ""],
        {"a": 1},
        2**70,
    ],
)
def test_a_malformed_value_is_refused(data):
    with pytest.raises(ValueError, match="not a"):
        decode(data)


def test_one_long_text_does_not_widen_all_the_others():
    value = decode(["list", "a" * 1_000_000, *[""] * 2000])
    verdicts_on(1.5)
    tracemalloc.start()
    try:
        verdicts = verdicts_on(value)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
    assert not any(verdict.state is State.RIGHT for verdict in verdicts)


def test_a_list_that_holds_itself():
    loop = []
    loop += [loop] * 2
    assert verdict_on(loop, check.number, 1).state is State.WRONG
