"""Solves h3 from its table and brief alone, by other methods than the generator's.

Wherever a judgement is made, it asserts that the data leaves a clear margin.
"""

import re
from math import inf

import numpy as np
from assignments.arithmetic import svd_pca, z_scores

# The first expression that a sentence matches gives its meaning.
PATTERNS = {
    "two readings|1, 2, 5|in pairs": "pairs",
    "odd-numbered|both of its neighbours|raises the next": "alternate",
    "first and third|four equal|second and fourth quarters": "quarters",
    "both ends|first and fourth": "middle",
    "first half|before the middle|low-numbered": "halves",
    "every reading|all the sensors": "level",
}
DEADLINE_HOURS = {"one hour|60 minutes": 1, "two days|48 hours": 48, "two weeks|14 days": 336}
RECORD_HOURS = {
    "costly measurement|returned|stopped": inf,
    "the note|week before|instrument now|same moment": 0,
    "ten minutes|20 minutes": 0.4,
    "six hours|24 hours|a day later": 24,
    "five days|after a week": 168,
    "a month|six weeks": 720,
}
SAFETY_MARGINS = {
    "just as much|both kinds|no worse": 0,
    "unsuitable sample would be very|avoid picking|large penalty": 2,
    "a suitable sample would be very|avoid rejecting|lot of money": -2,
}
SIDES = {
    "unsuitable if .* above|at most": -1,
    "unsuitable if .* below|at least": 1,
    "above": 1,
    "below": -1,
}
LEAKS = (
    "one PCA on all|test rows best|Using all the known|Then choose|twice|Then split|"
    "smaller error on the test|deviation over all"
)


def solve(table, brief):
    x, y, _ = parts(table)
    mse = fold_errors(x, y, shuffled_folds(len(y), 10, seed=7)).mean(axis=0)
    assert not 0.6 < mse.min() / mse[-1] < 0.72
    m = int(np.argmax(mse <= 1.1 * mse.min())) + 1
    for limit in allowed_errors(brief):
        deciding = np.minimum.accumulate(np.sqrt(mse))
        assert (np.abs(np.log(deciding / limit)) > 0.08).all()
    return answers_from(table, brief, mse, m)


def answers_from(table, brief, mse, m):
    """Every answer, for a student who found these held-out errors and chose this k."""
    x, y, new = parts(table)
    scores, _, axes = svd_pca(z_scores(x).to_numpy())
    related = np.abs(np.corrcoef(scores.T, y)[-1, :-1])
    assert not ((related > 0.1) & (related < 0.28)).any()
    error = mse[m - 1] ** 0.5
    predictions = every_m(x, y, new)[:, m - 1]
    in_time = records_in_time(brief)
    residuals = y - every_m(x, y, x)[:, m - 1]
    plans = re.findall(r"\*\*\((\w)\)\*\* (.+)", brief)
    causes = {_meaning(words, PATTERNS): cause for cause, words in _items(brief, 1)}
    m_for_a, m_for_b = (smallest_m(mse, limit) for limit in allowed_errors(brief))
    return {
        **{f"cause_{at + 1}": causes[_pattern_of(axes[at])] for at in range(3)},
        "useful": list(np.flatnonzero(related > 0.2) + 1),
        "leaks": [letter for letter, plan in plans if re.search(LEAKS, plan)],
        "m": m,
        "pcr_helps": mse.min() <= 2 / 3 * mse[-1],
        "expected_error": error,
        "m_for_a": m_for_a,
        "m_for_b": m_for_b,
        "predictions": predictions,
        "picked": picks(brief, new.index, predictions, error),
        "in_time": in_time,
        "best_record": table.loc[y.index, in_time].corrwith(residuals).abs().idxmax(),
    }


def parts(table):
    """The known rows' sensors and response, and the new rows' sensors."""
    y = table.iloc[:, -1].dropna()
    sensors = table.filter(like="sensor_")
    return sensors.loc[y.index], y, sensors.drop(y.index)


def shuffled_folds(rows, count, seed):
    order = np.random.default_rng(seed).permutation(rows)
    return [order[start::count] for start in range(count)]


def fold_errors(x, y, folds):
    """The mean squared error of each fold (rows) for each k (columns)."""
    x, y = np.asarray(x), np.asarray(y)
    errors = []
    for held_out in folds:
        predicted = every_m(np.delete(x, held_out, axis=0), np.delete(y, held_out), x[held_out])
        errors.append(((predicted - y[held_out, None]) ** 2).mean(axis=0))
    return np.array(errors)


def every_m(x, y, new):
    x, y, new = np.asarray(x), np.asarray(y), np.asarray(new)
    scores, _, axes = svd_pca(x / x.std(axis=0))
    slopes = np.linalg.lstsq(scores, y - y.mean(), rcond=None)[0]
    return y.mean() + ((new - x.mean(axis=0)) / x.std(axis=0) @ axes.T * slopes).cumsum(axis=1)


def smallest_m(mse, allowed_error):
    good_enough = np.flatnonzero(mse <= allowed_error**2)
    return int(good_enough[0]) + 1 if len(good_enough) else None


def allowed_errors(brief):
    limits = []
    for need in re.findall(r"\*\*Client \w\*\* (.+)", brief):
        figures = re.findall(r"([\d.]+) (?:g per|kN|days|mm)", need)
        is_second = re.search("later changed|itself|In the past", need)
        figure = float(figures[1 if is_second else 0])
        limits.append(figure * _meaning(need, {"every 20|half as large": 0.5, "twice": 2, "": 1}))
    return limits


def picks(brief, rows, predictions, error, margin=None):
    """The rows to pick, with the brief's safety margin unless another is given."""
    text = _section(brief, 8)
    limit = float(re.search(r"([\d.]+) (?:g per|kN|days|mm)", text)[1])
    if margin is None:
        margin = _meaning(text, SAFETY_MARGINS)
    if _meaning(text, SIDES) == 1:
        return list(rows[np.asarray(predictions) > limit + margin * error])
    return list(rows[np.asarray(predictions) < limit - margin * error])


def records_in_time(brief):
    deadline = _meaning(_section(brief, 9).splitlines()[0], DEADLINE_HOURS)
    return [name for name, words in _items(brief, 9) if _meaning(words, RECORD_HOURS) < deadline]


def _pattern_of(loadings):
    count = len(loadings)
    signs = {
        "level": np.ones(count),
        "halves": np.repeat([1, -1], count // 2),
        "middle": np.repeat([1, -1, -1, 1], count // 4),
        "quarters": np.repeat([1, -1, 1, -1], count // 4),
        "alternate": np.resize([1, -1], count),
        "pairs": np.resize([1, 1, -1, -1], count),
    }
    likeness = {name: abs(shape @ loadings) / count**0.5 for name, shape in signs.items()}
    *_, second, best = sorted(likeness, key=likeness.get)
    assert likeness[best] > 0.85
    assert likeness[second] < 0.5
    return best


def _section(brief, exercise):
    return brief.split(f"**For exercise {exercise}.**")[1].split("**For exercise")[0]


def _items(brief, exercise):
    return re.findall(r"- `(\w+)` (.+)", _section(brief, exercise))


def _meaning(sentence, meanings):
    return next(value for words, value in meanings.items() if re.search(words, sentence))
