"""How many days late work is, and asking when nobody knows."""

import math
import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from dateutil import tz

from autograder.commands.due import set_due_date
from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.demo import downloads
from autograder.demo.downloads import Upload
from autograder.gradebook.decisions import give_time
from autograder.gradebook.lateness import Lateness, time_late
from autograder.record.ledger import Ledger
from autograder.record.result import Result


def days_late(folder, due, time, grace=0):
    """Both times are on New York's clocks, which in 2027 change on 14 March and 7 November."""
    settings = f'c.Exchange.timezone = "America/New_York"\nc.Course.grace_minutes = {grace!r}'
    (folder / "nbgrader_config.py").write_text(settings)
    course = Course(folder)
    due, time = (course.as_utc(datetime.fromisoformat(f"2027-{each}")) for each in (due, time))
    ledger = Ledger()
    ledger.of("ann").result = Result("", timestamp=time)
    return math.ceil(Lateness(course, ledger, due).seconds("ann") / 86400)


@pytest.mark.parametrize(
    ("due", "time", "grace", "days"),
    [
        ("11-06 20:00", "11-07 19:30", 0, 1),  # 24.5 hours
        ("11-06 20:00", "11-07 20:01", 0, 2),
        ("03-13 20:00", "03-14 20:30", 0, 2),  # 23.5 hours
        ("03-13 20:00", "03-14 20:00", 0, 1),
        ("11-07 01:30", "11-07 01:10-05:00", 0, 1),  # in the hour that is repeated
        ("03-01 23:59", "03-01 23:59:30", 0, 0),
        ("03-01 23:59", "03-02 00:00:00", 0, 1),
        ("03-01 23:59", "03-02 23:59:59.5", 0, 1),
        ("03-01 23:59", "03-02 00:14:59", 15, 0),
        ("03-01 23:59", "03-02 00:15:00", 15, 1),
        ("03-01 23:59", "03-03 00:10:00", 15, 1),
    ],
)
def test_days_are_counted_on_the_local_clock(tmp_path, due, time, grace, days):
    assert days_late(tmp_path, due, time, grace) == days


@pytest.mark.parametrize("grace", ["15", -1, 1e30])
def test_a_grace_period_is_a_number_of_minutes(tmp_path, grace):
    with pytest.raises(UserError, match="grace_minutes"):
        days_late(tmp_path, "03-01 17:00", "03-01 17:05", grace)


@pytest.mark.parametrize("name", ["Europe/London", "Australia/Lord_Howe", "Asia/Kolkata"])
def test_each_day_late_is_a_time_that_the_due_hour_has_passed(name):
    rng = random.Random(1)
    for _ in range(200):
        due = datetime(2027, 1, 1, rng.randrange(4, 24), tzinfo=ZoneInfo(name))
        due += timedelta(rng.randrange(365))
        time = due.astimezone(UTC) + timedelta(rng.randrange(60), minutes=rng.randint(-90, 90))
        passed = sum(due + timedelta(day) < time for day in range(61))
        stored = [each.astimezone(UTC).replace(tzinfo=None) for each in (time, due)]
        assert math.ceil(time_late(*stored, tz.gettz(name)) / timedelta(1)) == passed


def test_a_first_file_by_email_waits_for_its_time_once_lateness_costs(quiz):
    quiz.email("ann.ipynb", quiz.file(essay=""))
    with pytest.raises(UserError, match="needs a due date"):
        quiz.decide(give_time, "ann", datetime(2026, 3, 4, 9))
    set_due_date(quiz.course, "quiz", "2026-03-01 17:00", None)
    assert quiz.marks() == {"ann": 7}
    quiz.configure("c.PerDayPenalty.per_cent = 10")
    assert quiz.marks() == {"ann": "held"}
    quiz.decide(give_time, "ann", datetime(2026, 3, 4, 9))
    assert quiz.marks() == {"ann": 4.9}
    quiz.decide(give_time, "ann", None)
    assert quiz.marks() == {"ann": "held"}
    quiz.accept("ann")
    assert quiz.marks() == {"ann": 7}


@pytest.mark.slow
@pytest.mark.parametrize(("layout", "second"), [("canvas", "held"), ("blackboard", 2.5)])
def test_a_given_time_passes_to_an_emailed_file_and_not_to_a_new_upload(quiz, layout, second):
    def upload(day, size):
        files = {"a.ipynb": quiz.file(essay="", size=size)}
        sent = Upload(1, "Ann", "Lee", files, datetime(2026, 3, day, 12), late=True)
        files = downloads.download(getattr(downloads, layout), [sent])
        quiz.grade(files, roster=quiz.roster("id,name\nann,Ann Lee"))

    quiz.configure("c.PerDayPenalty.per_cent = 10")
    set_due_date(quiz.course, "quiz", "2026-03-01 17:00", None)
    upload(5, "size = 1")
    quiz.decide(give_time, "ann", datetime(2026, 3, 3, 9))
    assert quiz.marks() == {"ann": 4}
    quiz.email("ann.ipynb", quiz.file(essay=""))
    assert quiz.marks() == {"ann": 5.6}
    upload(6, "size = 2")
    assert quiz.marks() == {"ann": second}
