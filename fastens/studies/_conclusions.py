"""What the generalization study found, in plain sentences."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from fastens.studies._findings import Finding

HOW_TO_READ = (
    "Each correlation is with the test error, among ensembles of equal training error. Given "
    "margins is what is left of it once the margins' mean and variance are known."
)

# With many ensembles any correlation is significant, so it is judged by its size.
_NEGLIGIBLE = 0.1
_SIZES = ((0.5, "strong"), (0.3, "moderate"), (_NEGLIGIBLE, "weak"), (0.0, "negligible"))
_MOST_NAMES = 4
_ALL_RIGHT = (
    "every member is right on every training row, so there is no diversity to measure there. Full "
    "trees need bootstrap samples for that: see the option bootstrap (--bootstrap)."
)
_OUTCOMES = {
    "worse": "worse test error",
    "better": "better test error",
    "neither": "neither better nor worse test error",
}


def verdict(found: Finding) -> str:
    """Say what more diversity, or more of a user's measure, means for the test error."""
    if math.isnan(found.corr):
        return "undefined"
    if abs(found.corr) >= _NEGLIGIBLE and found.low * found.high > 0:
        return "worse" if (found.corr > 0) == (found.high_is_diverse is not False) else "better"
    return "neither" if max(-found.low, found.high) < 2 * _NEGLIGIBLE else "unclear"


def conclude(findings: Sequence[Finding]) -> list[str]:
    """Return the sentences that answer one study's question."""
    if _is_all_right(findings):
        return [f"There is no correlation: {_ALL_RIGHT}"]
    strongest_first = sorted(findings, key=lambda found: -abs(found.corr) if _varies(found) else 0)
    by_verdict: dict[str, list[Finding]] = {}
    own, sentences = [], []
    for found in strongest_first:
        if found.high_is_diverse is None and verdict(found) in _OUTCOMES:
            own.append(found)
        else:
            by_verdict.setdefault(verdict(found), []).append(found)

    clauses = [
        f"{_OUTCOMES[outcome]} by {_names(group)} ({_size([found.corr for found in group])})"
        for outcome, group in by_verdict.items()
        if outcome in _OUTCOMES
    ]
    if clauses:
        lead = "The measures disagree: for" if _disagree(findings) else "For"
        sentences.append(
            f"{lead} this ensemble on this data, more diverse means {'; '.join(clauses)}."
        )
    sentences += [
        f"A higher {found.measure} means {_OUTCOMES[verdict(found)]} ({_size([found.corr])})."
        for found in own
    ]
    if group := by_verdict.get("unclear"):
        sentences.append(f"There are too few ensembles to tell for {_names(group)}.")
    if group := by_verdict.get("undefined"):
        sentences.append(
            f"There is no correlation for {_names(group)}: too few ensembles, or no variation."
        )
    return sentences + _beyond_margins([f for f in findings if verdict(f) in _OUTCOMES])


def conclude_sweep(studies: Sequence[Sequence[Finding]]) -> list[str]:
    """Return sentences that count each measure's verdicts over several studies."""
    counts: dict[str, Counter[str]] = {}
    examples = {}
    for found in (found for findings in studies for found in findings):
        counts.setdefault(found.measure, Counter())[verdict(found)] += 1
        examples[found.measure] = found
    alike: dict[tuple[str, str], list[Finding]] = {}
    for name, count in counts.items():
        words = {"worse": "worse", "better": "better", "neither": "about the same"}
        parts = [f"{word} in {count[outcome]}" for outcome, word in words.items() if count[outcome]]
        if n_open := count["unclear"] + count["undefined"]:
            parts.append(f"not known in {n_open}")
        more = "a higher value" if examples[name].high_is_diverse is None else "more diversity"
        whole = "1 study" if count.total() == 1 else f"the {count.total()} studies"
        tally = f"{_and(parts)} of {whole}"
        alike.setdefault((more, tally), []).append(examples[name])
    sentences = [
        f"With {more} by {_names(group)}, the test error is {tally}."
        for (more, tally), group in alike.items()
    ]
    if n_split := sum(map(_disagree, studies)):
        sentences.append(f"The measures disagree in {n_split} of them.")
    if n_right := sum(map(_is_all_right, studies)):
        sentences.append(f"In {n_right} of them {_ALL_RIGHT}")
    if any(count["neither"] for count in counts.values()):
        sentences.append(f"About the same means a correlation under {_NEGLIGIBLE} in size.")
    return sentences


def _is_all_right(findings: Sequence[Finding]) -> bool:
    return all(found.all_right for found in findings)


def _disagree(findings: Sequence[Finding]) -> bool:
    verdicts = {verdict(found) for found in findings if found.high_is_diverse is not None}
    return {"worse", "better"} <= verdicts


def _beyond_margins(findings: list[Finding]) -> list[str]:
    """Say whether a measure tells what margins do not, as section 3.5.4 of the thesis asks."""
    known = [found for found in findings if not math.isnan(found.corr_given_margins)]
    if not known:
        return []
    known.sort(key=lambda found: -abs(found.corr_given_margins))
    telling = [
        found
        for found in known
        if abs(found.corr_given_margins) >= max(_NEGLIGIBLE, (found.high - found.low) / 2)
    ]
    lead = "Once the margins' mean and variance are known"
    if not telling:
        most = abs(known[0].corr_given_margins)
        return [f"{lead}, no measure clearly tells more (correlations of at most {most:.2f})."]
    size = _size([found.corr_given_margins for found in telling])
    return [f"{lead}, {_names(telling)} still tell{'s' * (len(telling) == 1)} more ({size})."]


def _varies(found: Finding) -> bool:
    return not math.isnan(found.corr)


def _size(correlations: list[float]) -> str:
    sizes = [abs(r) for r in correlations]
    ends = min(sizes), max(sizes)
    words = [next(word for least, word in _SIZES if size >= least) for size in ends]
    numbers = [f"{size:.2f}" for size in ends]
    return f"{' to '.join(dict.fromkeys(words))}, size {' to '.join(dict.fromkeys(numbers))}"


def _names(findings: Sequence[Finding]) -> str:
    names = [found.measure for found in findings]
    if len(names) > _MOST_NAMES:
        names[_MOST_NAMES - 1 :] = [f"{len(names) - _MOST_NAMES + 1} others"]
    return _and(names)


def _and(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
