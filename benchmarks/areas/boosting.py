"""AdaBoost, the polynomial study, and the step of the polynomial loss."""

from functools import partial

import numpy as np

import fastens
from benchmarks.work import Contest, Side, Target, Verdict, Work, load_data, scaled
from fastens_kernels.batch.laguerre import laguerre
from fastens_kernels.batch.line import make_line
from fastens_kernels.batch.taylor import make_taylor

ADABOOST = "scikit-learn AdaBoostClassifier"
BRENT = "SciPy brentq on NumPy's polyval"

# scikit-learn's stumps split by Gini, ours by error: allow this much between their errors.
_ALLOWANCE = 0.02
_DEGREE = 16  # low enough for the peer's Horner's rule to be right


def _sklearn_adaboost(n_members):
    from sklearn.ensemble import AdaBoostClassifier

    return AdaBoostClassifier(n_estimators=n_members, random_state=0)


def _close_errors(ours, theirs, tolerance):
    return Verdict(
        abs(ours - theirs) <= tolerance,
        f"test error {theirs:.3f}, ours {ours:.3f} (tolerance {tolerance:.3f})",
    )


def _fit(scale):
    from fastens.ensembles import AdaBoost
    from fastens.learners import DecisionStump

    n_rows, n_members = max(2_000, scaled(100_000, scale)), 100
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows + 20_000, 20))
    y = (X[:, :5].sum(axis=1) + rng.normal(size=len(X)) > 0).astype(int)
    train, test = (X[:n_rows], y[:n_rows]), (X[n_rows:], y[n_rows:])

    def check(ours, theirs):
        return _close_errors(1 - ours.score(*test), 1 - theirs.score(*test), _ALLOWANCE)

    ours = AdaBoost(DecisionStump(), n_estimators=n_members)
    return Contest(
        Side("fastens", partial(ours.fit, *train)),
        [Side(ADABOOST, partial(_sklearn_adaboost(n_members).fit, *train), check=check)],
    )


def _study(scale):
    """One unit is our whole study, or scikit-learn's AdaBoost on a fifth of its splits."""
    data, n_splits = load_data("breast"), scaled(500, scale)
    rng, n_fits = np.random.default_rng(0), scaled(100, scale)
    splits = [np.split(rng.permutation(len(data.y))[:200], 2) for _ in range(n_fits)]

    def fit_all():
        return [_sklearn_adaboost(15).fit(data.X[train], data.y[train]) for train, _ in splits]

    def check(result, models):
        errors = [
            1 - model.score(data.X[test], data.y[test])
            for model, (_, test) in zip(models, splits, strict=True)
        ]
        noise = result.records["adaboost_error"].std() * np.sqrt(1 / n_splits + 1 / n_fits)
        return _close_errors(_adaboost_error(result), np.mean(errors), _ALLOWANCE + 4 * noise)

    options = {"learners": "stump", "n_replicates": n_splits, "random_state": 0}
    return Contest(
        Side(
            "fastens",
            partial(fastens.studies.polynomial, data.X, data.y, **options),
            n_splits / 500,
        ),
        [Side(ADABOOST, fit_all, n_fits / 100, check)],
    )


def _adaboost_error(result):
    return float(result.records["adaboost_error"].mean())


def _brent(line):
    from scipy.optimize import brentq
    from scipy.special import factorial

    coefficients = 1 / factorial(np.arange(_DEGREE)[::-1])
    margins, signs, weights = line

    def pull(alpha):
        return np.polyval(coefficients, -margins - alpha * signs) @ (weights * signs)

    return brentq(pull, -3, 3, xtol=1e-10)


def _step(scale):
    rng, taylor = np.random.default_rng(0), make_taylor(_DEGREE)
    lines = [make_line(np.ones(100)) for _ in range(scaled(1_000, scale))]
    for line in lines:
        line.margins[:100] = rng.normal(2, 1.5, 100)
        line.signs[:100] = rng.choice([1, -1], 100, p=[0.75, 0.25])

    def check(ours, theirs):
        gap = np.abs(np.subtract(ours, theirs)).max()
        return Verdict(gap < 1e-9, f"steps within {gap:.0e}")

    return Contest(
        Side("fastens", lambda: [laguerre(line, taylor)[0] for line in lines], len(lines)),
        [Side(BRENT, lambda: [_brent(line) for line in lines], len(lines), check)],
    )


WORK = [
    Work(
        name="adaboost-fit",
        title="AdaBoost.fit, 100 stumps, 100,000 rows of 20 features",
        unit="fit",
        setup=_fit,
        target=Target(40, 120, ADABOOST),
        track=lambda model: float(model.estimator_weights_.sum()),
    ),
    Work(
        name="polynomial-study",
        title="the polynomial study with stumps on breast, against 100 of its 4,000 fits",
        unit="run",
        setup=_study,
        target=Target(1, against=ADABOOST),
        track=_adaboost_error,
    ),
    Work(
        name="laguerre",
        title=f"the step of the polynomial loss, degree {_DEGREE}, 100 rows",
        unit="step",
        setup=_step,
        target=Target(10, against=BRENT),
        track=lambda steps: float(np.mean(steps)),
    ),
]
