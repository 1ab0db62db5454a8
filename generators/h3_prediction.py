"""Sensors that predict a costly measurement, for a laboratory whose needs only its brief tells.

The table is drawn first, and the needs apart from it. So the table does not give them away.
"""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import h3_briefs as briefs
import numpy as np
import pandas as pd
from h3_judgements import (
    DOUBTFUL,
    Records,
    Selection,
    Tolerance,
    clear_tolerances,
    cross_validated,
    draw_records,
    draw_selection,
    shows_whether_pcr_helps,
)
from h3_samples import (
    NAMED_COMPONENTS,
    PATTERNS,
    Design,
    Samples,
    Story,
    design_table,
    draw_samples,
)
from h3_wording import LEAKING_PLANS, PATTERN_WORDS
from numpy.random import Generator
from simulating import as_table, first_clear, row_names, shuffled

from autograder.assignment import Variant
from pca_helpers.validation import Array

_SUPPORTED = 1.6  # a k is defensible if its mean squared error is within this ratio of the least
# An error measured on a fifth of the rows can be this far from the cross-validated one.
_HONEST_RANGE = (0.4, 1.8)

_WHY = {
    Story.LEADING: "PCR helps: the response follows only components among the first {m}, and "
    "with so few rows least squares fits noise in the others.",
    Story.SMALL_COMPONENT: "PCR helps, if it keeps PC{m}: that component has little variance, but "
    "the response follows it. With so few rows, least squares fits noise in the later ones.",
    Story.LAST_COMPONENT: "PCR does not help: the response also follows the last component, "
    "PC{m}, which any smaller k leaves out. With all the components, PCR is least squares.",
    Story.MANY_ROWS: "PCR does not help, or helps too little: the first {m} components are "
    "enough, but with so many rows least squares does nearly as well.",
}
_ABOUT_DOUBTFUL_SAMPLES = {
    DOUBTFUL: "Picking an unsuitable sample is the worse mistake, so no doubtful one is picked.",
    0: "The two mistakes cost the same, so every sample is decided by its prediction.",
    -DOUBTFUL: "Rejecting a suitable sample is the worse mistake, so every doubtful one is picked.",
}


@dataclass(frozen=True)
class Study:
    """A table that leaves no close call, with what was measured on it."""

    design: Design
    samples: Samples
    curves: Array  # as `cross_validated` returns them
    tolerances: list[Tolerance]
    selection: Selection
    predictions: Array  # of the new rows, with the best k
    error: float  # that model's RMSE, by ten folds


def generate(rng: Generator) -> Variant:
    study = first_clear(partial(design_table, rng), partial(_draw_study, rng))
    design = study.design
    setting = design.setting
    causes = dict(zip(PATTERNS, shuffled(rng, setting.causes), strict=True))
    plans = briefs.draw_plans(rng)
    leaks = {letter: LEAKING_PLANS[plan] for letter, plan in plans.items() if plan in LEAKING_PLANS}
    clients = dict(zip("AB", shuffled(rng, study.tolerances), strict=False))
    about_clients, allowed = briefs.about_clients(rng, setting, clients)
    records = draw_records(rng, design, study.samples)
    table = _table(rng, study, records)
    new_rows = table.index[design.rows :]
    named = {f"cause_{at + 1}": design.patterns[at] for at in range(NAMED_COMPONENTS)}
    sections = [
        briefs.introduction(design),
        briefs.about_causes(rng, causes),
        briefs.about_plans(plans),
        about_clients,
        briefs.about_selection(rng, setting, study.selection),
        briefs.about_records(rng, records),
    ]
    answers = {
        **{name: causes[pattern] for name, pattern in named.items()},
        "useful": design.useful,
        "leaks": list(leaks),
        "m": design.best_m,
        "pcr_helps": design.pcr_helps,
        "expected_error": float(f"{study.error:.6g}"),
        "m_for_a": clients["A"].smallest_m,
        "m_for_b": clients["B"].smallest_m,
        "picked": list(new_rows[study.selection.picks(study.predictions, study.error)]),
        "in_time": sorted(records.in_time),
        "best_record": records.in_time[0],
    }
    truth = {
        "patterns": {name: PATTERN_WORDS[pattern][-1] for name, pattern in named.items()},
        "leaks": leaks,
        "allowed": allowed,
        "decimals": [setting.decimals, setting.decimals + 1],  # finer rounding changes too little
        "selection": {
            **asdict(study.selection),
            "doubtful": DOUBTFUL,
            "why": _ABOUT_DOUBTFUL_SAMPLES[study.selection.margin],
        },
        "record_correlations": _record_correlations(study.samples, records),
        **_about_the_models(study),
    }
    return Variant(
        table=table,
        brief="\n\n".join(sections),
        options={
            **{name: sorted(setting.causes) for name in named},
            "leaks": list(plans),
            "in_time": sorted(records.names),
            "best_record": sorted(records.names),
        },
        answers=answers,
        truth=truth,
        notes=_notes(study, allowed),
    )


def _draw_study(rng: Generator, design: Design) -> Study | None:
    samples = draw_samples(rng, design)
    if samples is None:
        return None
    curves = cross_validated(rng, samples)
    tolerances = clear_tolerances(design, curves)
    if tolerances is None or not shows_whether_pcr_helps(design, curves):
        return None
    predictions = samples.fitted(samples.new_scores)[:, design.best_m - 1]
    error = float(np.sqrt(curves[0, design.best_m]))
    selection = draw_selection(rng, predictions, error, design.setting.decimals)
    if selection is None:
        return None
    return Study(design, samples, curves, tolerances, selection, predictions, error)


def _table(rng: Generator, study: Study, records: Records) -> pd.DataFrame:
    samples = study.samples
    setting = study.design.setting
    readings = np.vstack([samples.x, samples.new_x])
    rows = row_names(rng, setting.row, len(readings))
    sensors = [f"sensor_{at + 1}" for at in range(study.design.sensors)]
    known = as_table(records.values, rows[: len(samples.y)], records.names, setting.row)
    known = known.sort_index(axis=1)  # or their order would show which is the strongest
    known[setting.response] = samples.y
    return as_table(readings, rows, sensors, setting.row).join(known)


def _about_the_models(study: Study) -> dict[str, Any]:
    """Return what the tests need to judge a model. A list has an entry for each k from 1."""
    samples = study.samples
    design = study.design
    errors = np.sqrt(study.curves[:, 1:])
    typical = np.median(study.curves[:, 1:], axis=0)
    supported = np.flatnonzero(typical <= _SUPPORTED * typical.min()) + 1
    lowest, highest = _HONEST_RANGE
    # A student who tests each component may regress on the useful ones alone.
    useful = samples.scores[:, np.array(design.useful) - 1]
    centred = samples.y - samples.y.mean()
    useful_residuals = centred - useful @ np.linalg.lstsq(useful, centred, rcond=None)[0]
    return {
        "why": _WHY[design.story].format(m=design.best_m),
        "largest_m": supported.max(),
        "cv_rmse": errors[0],
        "lowest_cv_rmse": errors.min(axis=0),
        "lowest_honest": lowest * errors.min(axis=0),
        "highest_honest": highest * errors.max(axis=0) * _cost_of_fewer_rows(design),
        "training_rmse": np.sqrt((samples.residuals() ** 2).mean(axis=0)),
        "training_rmse_on_useful": np.sqrt((useful_residuals**2).mean()),
        "predictions": study.predictions,
        "expected": samples.new_expected,
        "noise": samples.noise,
    }


def _cost_of_fewer_rows(design: Design) -> Array:
    """Return, for each k, the ratio of the RMSE on 2/3 of the rows to that on 4/5 of them.

    With n rows and k slopes, the mean squared error is roughly proportional to n / (n - k - 2).
    """
    m = np.arange(1, design.sensors + 1)
    on_two_thirds, on_four_fifths = (
        rows / np.maximum(rows - m - 2, 1) for rows in (design.rows * 2 / 3, design.rows * 4 / 5)
    )
    return np.sqrt(on_two_thirds / on_four_fifths)


def _record_correlations(samples: Samples, records: Records) -> dict[str, Array]:
    """Return the size of each record's correlation with the residuals, for each k from 1."""
    count = len(records.names)
    correlations = np.corrcoef(records.values.T, samples.residuals().T)[:count, count:]
    return dict(zip(records.names, np.abs(correlations).round(3), strict=True))


def _notes(study: Study, allowed: dict[str, float]) -> str:
    design = study.design
    first, second, third = design.useful
    errors = np.sqrt(study.curves[0])
    if design.best_m == design.sensors:
        comparison = f"the best smaller k gives about {errors[1:-1].min():.3g}"
    else:
        comparison = f"least squares gives about {errors[-1]:.3g}"
    return (
        f"{_WHY[design.story].format(m=design.best_m)} The response follows PC{first}, PC{second} "
        f"and PC{third}. There are {design.rows} known rows for {design.sensors} sensors. With "
        f"k = {design.best_m} the cross-validated RMSE is about {study.error:.3g} "
        f"{design.setting.unit}, and {comparison}. "
        "These errors were measured on held-out rows, which had no part in the fit. "
        f"Client A allows an RMSE of {allowed['A']:g}, and client B {allowed['B']:g}."
    )
