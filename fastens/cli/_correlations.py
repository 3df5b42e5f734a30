"""What ``fastens study generalization`` prints. A single study needs neither pandas nor SciPy."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from fastens.cli._output import print_table, say

if TYPE_CHECKING:
    from pandas import DataFrame

    from fastens.studies import StudyResult, SweepResult
    from fastens.studies._findings import Finding
    from fastens.studies._sweeps.comparison import Comparison

_MOST_PAIRS = 12  # of Wilcoxon's tests; of more, only the significant ones are printed


def print_correlations(result: "StudyResult | SweepResult") -> None:
    """Print the tables of a study or a sweep, and end with what they say."""
    from fastens.studies import StudyResult

    if isinstance(result, StudyResult):
        _print_study(result)
    else:
        _print_sweep(result)
    say()
    say(result.conclusion, style="bold")


def _print_study(result: "StudyResult") -> None:
    from fastens.plots._studies import SIGNIFICANCE
    from fastens.studies._findings import ALIKE

    summary, findings = result._totals.summary, result._findings_for("summary").measures
    assert summary is not None  # the study is complete
    columns = {
        "training error": [f"{error:.4f}" for error in summary.keys["train_error"]],
        "ensembles": [f"{count:,}" for count in summary.count],
    }
    for name in result.parameters["measures"]:
        cells = zip(summary.pearson(name), summary.is_significant(name, SIGNIFICANCE), strict=True)
        columns[name] = [_signed(r, 4) + ("*" if is_starred else " ") for r, is_starred in cells]
    print_table(columns, n_keys=2)
    say(f"* p < {SIGNIFICANCE}. n/a: too few ensembles, or no variation among them.")
    _explain_signs(findings)
    say()
    _print_findings({}, findings)
    if len(findings) > 2:
        alike = [", ".join(names) for names in result.measure_clusters if len(names) > 1]
        if alike:
            say(f"Alike, with rank correlations of size {ALIKE} or more: {'; '.join(alike)}.")


def _print_sweep(sweep: "SweepResult") -> None:
    from fastens.studies._sweeps.report import usual_comparison

    findings = [f for _, study in sweep._studies() for f in study._findings_for("summary").measures]
    _print_findings(_texts(sweep.table[sweep.keys], "g"), findings)
    _explain_signs(findings)
    if tests := usual_comparison(sweep):
        _print_tests(tests)


def _print_tests(tests: "Comparison") -> None:
    from fastens.studies._sweeps.comparison import LEVEL

    pairs = tests.wilcoxon
    shown = pairs if len(pairs) <= _MOST_PAIRS else pairs[pairs["p_holm"] < LEVEL]
    say()
    for name, table in {"Friedman": tests.friedman, "Wilcoxon": shown}.items():
        if table["p"].notna().any():
            say(f"{name}'s test across data sets", style="bold")
            say()
            print_table(_texts(table, ".3g"), n_keys=list(table).index("n_data"))
    if len(shown) < len(pairs):
        say(
            f"By Wilcoxon's test, {len(shown):,} of {len(pairs):,} pairs have a corrected p under "
            f"{LEVEL}. --json and --out give every pair."
        )
    say(" ".join(tests.notes))


def _print_findings(keys: dict[str, list[str]], findings: Sequence["Finding"]) -> None:
    from fastens.studies._conclusions import HOW_TO_READ

    columns = {
        "measure": [found.measure for found in findings],
        "corr": [_signed(found.corr) for found in findings],
        "95% interval": [
            "n/a" if math.isnan(found.low) else f"{_signed(found.low)} to {_signed(found.high)}"
            for found in findings
        ],
        "Spearman": [_signed(found.spearman) for found in findings],
        "given margins": [_signed(found.corr_given_margins) for found in findings],
    }
    print_table(keys | columns, n_keys=len(keys) + 1)
    say(HOW_TO_READ)


def _explain_signs(findings: Iterable["Finding"]) -> None:
    rises = {found.measure: found.high_is_diverse for found in findings}
    for sign, direction in [("Negative", False), ("Positive", True)]:
        if group := [name for name in rises if rises[name] is direction]:
            say(f"{sign} for {', '.join(group)} means: more diverse, worse test error.")


def _signed(value: float, digits: int = 3) -> str:
    return "n/a" if math.isnan(value) else f"{value:+.{digits}f}"


def _texts(table: "DataFrame", style: str) -> dict[str, list[str]]:
    return {
        str(name): [format(cell, style) if isinstance(cell, float) else str(cell) for cell in cells]
        for name, cells in table.items()
    }
