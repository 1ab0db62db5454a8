"""Simulates the third assignment's sensors and response, to one of four stories."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from h3_settings import SETTINGS, Setting
from numpy.random import Generator
from simulating import bell_shaped, components, pick, recorded, shuffled, standardised, uncorrelated

from pca_helpers.validation import Array

NEW_ROWS = 25
NAMED_COMPONENTS = 3  # the student says what each of these measures
PATTERNS = ("level", "halves", "middle", "quarters", "alternate", "pairs")

# The shares of the response's variance that its three components explain, in their order. Each
# cuts the error by a large step, so that a tolerance can lie far from every model's error.
_EXPLAINED = np.array([0.635, 0.245, 0.095])
_UNEXPLAINED = 0.025
_UNEXPLAINED_IF_ALL_ARE_KEPT = 0.006  # less, since fitting every slope multiplies the error
_SENSOR_NOISE = 0.15
_SMALL_VARIANCE = 0.016  # as a share of all: its eigenvalue is below 1, and above the noise
_TIE_NOISE = 0.008
_NEW_ROWS_SHIFT = 0.6  # so that standardising the new rows by their own means is a visible mistake
_LEAST_LIKENESS = 0.9  # the cosine between a component and the pattern that it is said to show


class Story(Enum):
    """Where the response lies among the components, and whether least squares is short of rows."""

    LEADING = auto()
    SMALL_COMPONENT = auto()
    LAST_COMPONENT = auto()
    MANY_ROWS = auto()


@dataclass(frozen=True)
class Design:
    """What is decided about a table before any value is drawn."""

    setting: Setting
    story: Story
    rows: int  # those whose response is known
    sensors: int
    patterns: list[str]  # one for each component above the noise, in order
    useful: list[int]  # the components that the response follows, counted from 1
    has_tie: bool  # whether some sensors almost obey an equation, which makes a tiny component

    @property
    def pcr_helps(self) -> bool:
        return self.story in (Story.LEADING, Story.SMALL_COMPONENT)

    @property
    def best_m(self) -> int:
        return self.useful[-1]


@dataclass(frozen=True)
class Samples:
    """The values of one table. Scores have variance 1 on the known rows."""

    x: Array  # the readings of the known rows
    new_x: Array
    y: Array
    scores: Array
    new_scores: Array
    new_expected: Array  # the response of the new rows, without their noise
    noise: float  # the standard deviation of that noise

    def fitted(self, scores: Array) -> Array:
        """Return PCR's predictions from these scores, with a column for each k from 1."""
        slopes = (self.y - self.y.mean()) @ self.scores / (len(self.y) - 1)
        return self.y.mean() + (scores * slopes).cumsum(axis=1)

    def residuals(self) -> Array:
        """Return the known rows' residuals, with a column for each k from 1."""
        return self.y[:, None] - self.fitted(self.scores)


def design_table(rng: Generator) -> Design:
    story = pick(rng, list(Story))
    sensors = pick(rng, [32, 36, 40])
    above_noise = int(rng.integers(4, 6))
    leading = shuffled(rng, range(1, above_noise + 1))
    rows = sensors + int(rng.integers(24, 31))
    useful = leading[:3]
    if story is Story.SMALL_COMPONENT:
        above_noise += 1
        useful = [*leading[:2], above_noise]
    elif story is Story.LAST_COMPONENT:
        # About as few as where PCR helps, so that a shortage of rows settles nothing.
        rows = sensors + int(rng.integers(27, 37))
        useful = [*leading[:2], sensors]
    elif story is Story.MANY_ROWS:
        rows = int(sensors * rng.uniform(6, 7))
    return Design(
        setting=pick(rng, SETTINGS),
        story=story,
        rows=rows,
        sensors=sensors,
        patterns=shuffled(rng, PATTERNS)[:above_noise],
        useful=sorted(useful),
        # Most other tables have a harmless tie, so that finding one settles nothing.
        has_tie=story is Story.LAST_COMPONENT or rng.random() < 0.7,
    )


def draw_samples(rng: Generator, design: Design) -> Samples | None:
    """Return the values, or None if the leading components do not show their patterns plainly."""
    shapes = np.array([_shape(pattern, design.sensors) for pattern in design.patterns])
    readings = _readings(rng, design, shapes)
    x = readings[: design.rows]
    _, eigenvalues, axes = components(x)
    likeness = np.abs(np.diag(shapes @ axes))
    if likeness[:NAMED_COMPONENTS].min() < _LEAST_LIKENESS:
        return None

    z = (readings - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    scores, new_scores = np.split(z @ axes / np.sqrt(eigenvalues), [design.rows])
    setting = design.setting
    spread = setting.sd * rng.uniform(0.75, 1.1)
    useful = np.array(design.useful) - 1
    slopes = spread * rng.choice([-1, 1], len(useful)) * np.sqrt(_EXPLAINED)
    keeps_all = design.best_m == design.sensors
    noise = spread * np.sqrt(_UNEXPLAINED_IF_ALL_ARE_KEPT if keeps_all else _UNEXPLAINED)
    y = setting.mean + scores[:, useful] @ slopes + noise * _quiet_noise(rng, scores, useful)
    return Samples(
        x=x,
        new_x=readings[design.rows :],
        y=recorded(y[:, None], [spread / 100])[:, 0],
        scores=scores,
        new_scores=new_scores,
        new_expected=setting.mean + new_scores[:, useful] @ slopes,
        noise=float(noise),
    )


def unrelated_to(rng: Generator, columns: Array, count: int) -> Array:
    """Return standardised random columns that are uncorrelated with each of these."""
    basis, _ = np.linalg.qr(np.column_stack([np.ones(len(columns)), columns]))
    drawn = bell_shaped(rng, len(columns), count)
    return standardised(drawn - basis @ (basis.T @ drawn))


def _shape(pattern: str, sensors: int) -> Array:
    """Return how a cause with this pattern moves each sensor, as a vector of length 1."""
    position = np.arange(sensors)
    along = (position + 0.5) / sensors
    waves = {
        "level": np.ones(sensors),
        "halves": np.sin(2 * np.pi * along),
        "middle": np.cos(2 * np.pi * along),
        "quarters": np.sin(4 * np.pi * along),
        "alternate": np.where(position % 2 == 0, 1, -1),
        "pairs": np.where(position % 4 < 2, 1, -1),
    }
    # Flat tops give the sensors like variances, so that standardising keeps the shape.
    flattened = np.tanh(6 * waves[pattern])
    return flattened / np.linalg.norm(flattened)


def _readings(rng: Generator, design: Design, shapes: Array) -> Array:
    """Return the readings of the known rows, and below them those of the new rows."""
    count = len(shapes)
    variances = rng.uniform(1.7, 1.9) ** -np.arange(count)
    if design.story is Story.SMALL_COMPONENT:
        variances[-1] = _SMALL_VARIANCE * variances[:-1].sum()
    known = uncorrelated(bell_shaped(rng, design.rows, count))
    new = bell_shaped(rng, NEW_ROWS, count) + _NEW_ROWS_SHIFT * rng.choice([-1, 1], count)
    sds = np.sqrt(design.sensors * variances / variances.sum())
    z = np.vstack([known, new]) * sds @ shapes
    z += _SENSOR_NOISE * bell_shaped(rng, *z.shape)
    if design.has_tie:
        z = _with_tie(rng, z, shapes)
    along = np.linspace(0, 1, design.sensors)
    level = design.setting.level
    centre = level * (1 + 0.2 * np.sin(rng.uniform(3, 8) * along + rng.uniform(0, 6)))
    spread = np.full(design.sensors, level / 12)
    return recorded(centre + z * spread, spread / 200)


def _with_tie(rng: Generator, z: Array, shapes: Array) -> Array:
    """Take nearly all the variance out of one direction, which no cause moves."""
    direction = rng.normal(size=z.shape[1])
    basis, _ = np.linalg.qr(shapes.T)
    direction -= basis @ (basis.T @ direction)
    direction /= np.linalg.norm(direction)
    wanted = _TIE_NOISE * bell_shaped(rng, len(z))
    return z + np.outer(wanted - z @ direction, direction)


def _quiet_noise(rng: Generator, scores: Array, useful: Array) -> Array:
    """Return noise of variance about 1, on which no component has a significant slope.

    Least squares overfits it as much as any noise. But each slope's t statistic is uniform, and
    so below 1.74 in size: a test at the 5 % level finds the useful components and no others.
    """
    rows, count = scores.shape
    t_statistics = rng.uniform(-1, 1, count) * np.sqrt(3)
    t_statistics[useful] = 0
    rest = unrelated_to(rng, scores, 1)[:, 0] * np.sqrt(rows - count - 1)
    return (scores @ t_statistics + rest) / np.sqrt(rows - 1)
