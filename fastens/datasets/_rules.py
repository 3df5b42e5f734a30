"""Streams that a rule labels, in which you choose the rules that take turns."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastens._core.checks import check_float, check_int
from fastens.datasets._drifting import Schedule
from fastens.datasets._sample import Chunk, Floats, Sample, Seed, take

_N_AGRAWAL, _N_SINE = 10, 4

# Agrawal's attributes, with money in thousands. A house's value is further scaled by its zip code.
_SALARY, _COMMISSION, _AGE, _LEVEL, _CAR, _ZIP, _HOUSE, _YEARS, _LOAN = range(9)
_LOW = np.array([20, 10, 20, 0, 1, 0, 50, 1, 0])
_HIGH = np.array([150, 75, 80, 4, 20, 8, 150, 30, 500])
_IS_WHOLE = np.isin(range(9), [_AGE, _LEVEL, _CAR, _ZIP, _YEARS])
_IS_CODE = np.isin(range(9), [_LEVEL, _CAR, _ZIP])


def _check_concepts(concepts: int | Iterable[int], n_rules: int) -> tuple[int, ...]:
    given = list(concepts) if isinstance(concepts, Iterable) else [concepts]
    if not given:
        raise ValueError("concepts is empty: give at least one")
    return tuple(check_int("each of concepts", concept, 1, n_rules) for concept in given)


def make_agrawal(
    n_samples: int = 50_000,
    *,
    concepts: int | Iterable[int] = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10),
    perturbation: float = 0.05,
    period: int = 5000,
    width: float = 0,
    random_state: Seed = None,
) -> Sample:
    """Draw Agrawal, Imielinski and Swami's applicants for a loan.

    The features are salary, commission, age, level of education (0 to 4), make of car (1 to 20),
    zip code (0 to 8), the house's value, the years it has been owned, and the loan. Money is in
    thousands. A row is in class 0 if the rule holds, as in MOA.

    Parameters
    ----------
    n_samples : int, default=50_000
        The number of rows.
    concepts : int or sequence of int, default=(1, 2, ..., 10)
        The rules that take turns. Rules 1 to 6 compare the age, and then salary, education or
        loan, with ranges; 7 to 10 put a threshold on disposable income. With one, nothing changes.
    perturbation : float, default=0.05
        After labeling, each sum of money, the age and the years move by up to this share of their
        range. A commission of 0 stays 0.
    period : int, default=5000
        The rows of each concept.
    width : float, default=0
        The length of a change, as for `make_plane`.
    random_state : int, Generator, RandomState or None, default=None
        The seed. With the same one, a smaller sample is the start of a larger.

    Returns
    -------
    Sample
        ``X`` of shape (n_samples, 9) and ``y``, with ``.drifts`` and ``.chunks()``.

    Notes
    -----
    It follows MOA's definition, with other random numbers.

    A house's value is capped at 1,350, where MOA has 135. river labels rules 1 to 6 the other way
    round and has another rule 5, so its scores are not comparable.

    References
    ----------
    Agrawal, Imielinski and Swami, "Database mining: a performance perspective".

    Examples
    --------
    >>> from fastens.datasets import make_agrawal
    >>> make_agrawal(3000, concepts=[2, 7], period=1000, random_state=0).drifts.tolist()
    [1000, 2000]
    """
    schedule, rules = Schedule.checked(period, width), _check_concepts(concepts, _N_AGRAWAL)
    source = partial(_agrawal, schedule, rules, check_float("perturbation", perturbation, 0, 1))
    return take(source, n_samples, random_state, schedule.period, rules)


def _agrawal(
    schedule: Schedule, rules: tuple[int, ...], perturbation: float, seed: int, size: int
) -> Iterator[Chunk]:
    for turn, draws in schedule.draws(seed, size, len(rules), 2 * len(_LOW)):
        places, moves = np.hsplit(draws, 2)
        X = _LOW + places * (_HIGH - _LOW + _IS_WHOLE)
        np.floor(X, out=X, where=_IS_WHOLE)
        dearness, is_paid = 9 - X[:, _ZIP], X[:, _SALARY] < 75
        X[:, _COMMISSION] *= is_paid
        X[:, _HOUSE] *= dearness
        holds = _agrawal_rules(X)[np.array(rules)[turn] - 1, np.arange(size)]

        moves = (2 * moves - 1) * (perturbation * (_HIGH - _LOW) * ~_IS_CODE)
        moves[:, _HOUSE] *= dearness
        X += moves
        house = X[:, _HOUSE].clip(0, 9 * _HIGH[_HOUSE])
        X.clip(_LOW, _HIGH, out=X)
        np.rint(X, out=X, where=_IS_WHOLE)
        X[:, _COMMISSION] *= is_paid
        X[:, _HOUSE] = house
        yield X, (~holds).astype(np.int64)


def _agrawal_rules(X: Floats) -> NDArray[np.bool_]:
    """Return whether each of the ten rules holds for each row."""
    salary, commission, age, level, _, _, house, years, loan = X.T.copy()
    band = (age >= 40).astype(np.intp) + (age >= 60)

    def within(values: Floats, lows: ArrayLike, span: ArrayLike) -> NDArray[np.bool_]:
        low = np.take(lows, band)
        inside: NDArray[np.bool_] = (low <= values) & (values <= low + span)
        return inside

    paid = within(salary, [50, 75, 25], 50)
    schooled = within(level, [0, 1, 2], np.where(band, 2, 1))
    income = 2 * (salary + commission) / 3
    return np.array(
        [
            band != 1,
            paid,
            schooled,
            np.where(schooled, within(salary, [25, 50, 50], 50), paid),
            np.where(paid, within(loan, [100, 200, 300], 200), within(loan, [200, 300, 100], 200)),
            within(salary + commission, [50, 75, 25], 50),
            income - loan / 5 > 20,
            income - 5 * level > 20,
            income - 5 * level - loan / 5 > 10,
            income - 5 * level + house * np.maximum(years - 20, 0) / 50 > 10,
        ]
    )


def make_sine(
    n_samples: int = 40_000,
    *,
    concepts: int | Iterable[int] = (1, 2, 3, 4),
    n_features: int = 4,
    noise: float = 0,
    period: int = 10_000,
    width: float = 0,
    random_state: Seed = None,
) -> Sample:
    """Draw Gama et al.'s uniform points on either side of a sine wave.

    Parameters
    ----------
    n_samples : int, default=40_000
        The number of rows.
    concepts : int or sequence of int, default=(1, 2, 3, 4)
        The rules that take turns. Class 0 is where ``x2 < sin(x1)`` under rule 1, and where
        ``x2 < 0.5 + 0.3 sin(3 pi x1)`` under rule 3. Rules 2 and 4 reverse those two.
    n_features : int, default=4
        All are uniform on [0, 1], and those after the second are irrelevant.
    noise : float, default=0
        The probability that a label is flipped.
    period : int, default=10_000
        The rows of each concept.
    width : float, default=0
        The length of a change, as for `make_plane`.
    random_state : int, Generator, RandomState or None, default=None
        The seed. With the same one, a smaller sample is the start of a larger.

    Returns
    -------
    Sample
        ``X`` of shape (n_samples, n_features) and ``y``, with ``.drifts`` and ``.chunks()``.

    Notes
    -----
    It follows MOA's definition, with other random numbers.

    river labels the classes the other way round.

    References
    ----------
    Gama, Medas, Castillo and Rodrigues, "Learning with drift detection".

    Examples
    --------
    >>> import numpy as np
    >>> from fastens.datasets import make_sine
    >>> X, y = make_sine(1000, concepts=1, random_state=0)
    >>> np.array_equal(y, X[:, 1] >= np.sin(X[:, 0]))
    True
    """
    schedule, rules = Schedule.checked(period, width), _check_concepts(concepts, _N_SINE)
    n_features, noise = check_int("n_features", n_features, 2), check_float("noise", noise, 0, 1)
    source = partial(_sine, schedule, rules, n_features, noise)
    return take(source, n_samples, random_state, schedule.period, rules)


def _sine(
    schedule: Schedule, rules: tuple[int, ...], n_features: int, noise: float, seed: int, size: int
) -> Iterator[Chunk]:
    for turn, draws in schedule.draws(seed, size, len(rules), n_features + 1):
        X, rule = draws[:, :-1].copy(), np.array(rules)[turn]
        wave = np.where(rule <= 2, np.sin(X[:, 0]), 0.5 + 0.3 * np.sin(3 * np.pi * X[:, 0]))
        yield X, ((X[:, 1] >= wave) ^ (rule % 2 == 0) ^ (draws[:, -1] < noise)).astype(np.int64)
