"""What `agreement` found. Each figure is computed when it is first asked for."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fastens._core.wording import counted, printable
from fastens.panels import _coefficients, _pairs
from fastens.panels._dawid_skene import Fit
from fastens.panels._panel import Panel, check_size, items_of, ratio
from fastens_kernels.arrays import Floats

MOST_IN_A_MATRIX = 5000  # members
_MOST_PAIRS = MOST_IN_A_MATRIX**2 // 2
_MOST_PRINTED = 20  # members


class AgreementResult:
    """What `agreement` found. There is no need to construct one.

    A figure that is undefined, such as the accuracy of a member with no verdict, is NaN.

    Attributes
    ----------
    n_items : int
        The number of items, even those with no verdict.
    n_members : int
        The number of members, likewise.
    n_verdicts : int
        The number of verdicts, without abstentions.
    classes : list
        The different verdicts and gold labels, in order.
    level : str
        That of `krippendorff_alpha`.
    n_iter : int
        The steps that the EM took.
    converged : bool
        Whether it stopped by `tol`.
    notes : list of str
        Sentences on what looks doubtful, and on why a figure is undefined.
    """

    def __init__(self, panel: Panel, fit: Fit, level: str, notes: list[str]) -> None:
        self._panel, self._fit, self.level, self.notes = panel, fit, level, notes
        self.n_items, self.n_members = len(panel.items), len(panel.members)
        self.n_verdicts, self.classes = len(panel.ballots.labels), panel.classes.tolist()
        self.n_iter, self.converged = fit.n_iter, fit.converged

    @cached_property
    def observed_agreement(self) -> float:
        """The share of an item's pairs of verdicts that agree, averaged over the items."""
        return _coefficients.observed_agreement(self._panel.by_item)

    @cached_property
    def fleiss_kappa(self) -> float:
        """Fleiss's kappa, over the items with two or more verdicts, which all weigh the same."""
        return _coefficients.fleiss_kappa(self._panel.by_item)

    @cached_property
    def krippendorff_alpha(self) -> float:
        """Krippendorff's alpha, at the `level` that was asked for."""
        return _coefficients.krippendorff_alpha(self._panel.by_item, self.level, self.classes)

    @cached_property
    def pairwise_kappa(self) -> pd.DataFrame:
        """Cohen's kappa of each two members, on the items that both judged."""
        if self.n_members > MOST_IN_A_MATRIX:
            raise ValueError(
                f"pairwise_kappa is limited to {MOST_IN_A_MATRIX:,} members, and there are "
                f"{self.n_members:,}: `pairs` lists those that share an item"
            )
        varies = np.count_nonzero(self._panel.by_member, axis=1) > 1
        kappa, pairs = np.full((self.n_members,) * 2, np.nan), self._pairs
        np.fill_diagonal(kappa, np.where(varies, 1, np.nan))
        kappa[pairs.first, pairs.second] = kappa[pairs.second, pairs.first] = pairs.kappa
        return pd.DataFrame(kappa, self._panel.members, self._panel.members, copy=False)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Each two members who share an item, the highest ``kappa`` first.

        The other columns are ``first``, ``second``, ``n_items``, ``agreement`` and
        ``error_correlation``, which is estimated as for `effective_members`.
        """
        pairs, names = self._pairs, self._panel.members.to_flat_index()
        named = pairs._asdict() | {"first": names[pairs.first], "second": names[pairs.second]}
        order = np.lexsort((pairs.second, pairs.first, -pairs.kappa))
        return pd.DataFrame(named).take(order).reset_index(drop=True)

    @cached_property
    def _pairs(self) -> _pairs.Pairs:
        blocks, size = [], 0
        for block in _pairs.compare(self._panel.ballots, self.n_members, self._fit.beliefs):
            blocks.append(block)
            if (size := size + len(block.first)) > _MOST_PAIRS:
                raise ValueError(f"over {_MOST_PAIRS:,} pairs share an item: too many to list")
        return _pairs.Pairs(*map(np.concatenate, zip(*blocks, strict=True)))

    @cached_property
    def effective_members(self) -> float:
        """How many independent members the panel is worth: L / (1 + (L - 1) r).

        L counts the members with verdicts. r is the mean correlation of two members' errors, over
        the pairs that share items, with errors expected under `probabilities`. It is 1 for a pair
        that always agrees, and counts as 0 unless it exceeds 2 / sqrt(shared items). Errors that
        most members share look like the truth, so the figure is optimistic.
        """
        return _pairs.effective_members(self._panel, self._fit.beliefs)

    @cached_property
    def gold_effective_members(self) -> float:
        """As `effective_members`, but with the errors' correlation measured on the gold items.

        Pairs whose correlation is 0/0 are left out, and a negative mean counts as 0.
        """
        return _pairs.gold_effective_members(self._panel, self._fit.beliefs)

    @cached_property
    def probabilities(self) -> pd.DataFrame:
        """For each item, the probability of each class under Dawid and Skene's model."""
        return pd.DataFrame(self._fit.beliefs, self._panel.items, self._panel.classes, copy=True)

    @cached_property
    def consensus(self) -> pd.Series[Any]:
        """Each item's most probable class; of equals, the first. A gold item's is its label."""
        beliefs = self._fit.beliefs
        best = np.where(np.isnan(beliefs[:, 0]), -1, beliefs.argmax(axis=1))
        return self._by_item(self._named(best), "consensus")

    @cached_property
    def confidence(self) -> pd.Series[float]:
        """The probability of each item's consensus. It is too high if members err together."""
        return self._by_item(self._fit.beliefs.max(axis=1), "confidence")

    @cached_property
    def items(self) -> pd.DataFrame:
        """By item: ``consensus``, ``confidence``, ``n_verdicts``, ``support`` and any ``gold``.

        The support is the share of the item's verdicts that equal its consensus.
        """
        panel, sizes = self._panel, np.diff(self._panel.ballots.starts)
        votes = panel.by_item[np.arange(self.n_items), self._fit.beliefs.argmax(axis=1)]
        columns = {
            "consensus": self.consensus.array,
            "confidence": self.confidence.array,
            "n_verdicts": sizes,
            "support": ratio(votes, sizes),
        }
        if (panel.gold >= 0).any():
            columns["gold"] = self._named(panel.gold)
        return pd.DataFrame(columns, panel.items)

    @cached_property
    def member_accuracies(self) -> pd.Series[float]:
        """The expected share of each member's verdicts that are right, under `probabilities`."""
        fit = self._fit
        right = self._by_member(fit.members, fit.tallies[np.arange(len(fit.labels)), fit.labels])
        accuracies = ratio(right, self._panel.by_member.sum(axis=1))
        return pd.Series(accuracies, self._panel.members, name="accuracy")

    @cached_property
    def table(self) -> pd.DataFrame:
        """By member: ``n_verdicts``, the ``coverage`` of the items, and estimated ``accuracy``.

        With gold labels it also has ``n_gold``, and the ``gold_accuracy`` measured on those.
        """
        panel, sizes = self._panel, self._panel.by_member.sum(axis=1)
        columns = {
            "n_verdicts": sizes,
            "coverage": sizes / self.n_items,
            "accuracy": self.member_accuracies.to_numpy(),
        }
        if (panel.gold >= 0).any():
            truths, members = panel.gold[items_of(panel.ballots)], panel.ballots.members
            columns["n_gold"] = n_gold = self._by_member(members, truths >= 0).astype(np.int64)
            right = self._by_member(members, truths == panel.ballots.labels)
            columns["gold_accuracy"] = ratio(right, n_gold)
        return pd.DataFrame(columns, panel.members)

    @cached_property
    def confusion_matrices(self) -> pd.DataFrame:
        """The probability of each verdict (columns), given the member and the truth (rows).

        ``confusion_matrices.loc[member]`` is one member's. `smoothing` is not part of it.
        """
        fit, classes, n_classes = self._fit, self._panel.classes, len(self.classes)
        check_size(self.n_members * n_classes, "member-and-truth pair", n_classes)
        counts = np.zeros((self.n_members, n_classes, n_classes))
        counts[fit.members, :, fit.labels] = fit.tallies
        totals = counts.sum(axis=2, keepdims=True)
        rates = ratio(counts, totals * (totals > 1e-6))  # else the member never met that truth
        levels = [self._panel.members.to_flat_index(), classes]
        codes: Any = np.divmod(np.arange(self.n_members * n_classes), n_classes)
        rows = pd.MultiIndex(levels, codes, names=["member", "truth"])
        return pd.DataFrame(rates.reshape(-1, n_classes), rows, classes.rename("verdict"))

    def _by_item(self, values: Any, name: str) -> pd.Series[Any]:
        return pd.Series(values, self._panel.items, name=name)

    def _by_member(self, members: Any, values: Any) -> Floats:
        return np.bincount(members, values, self.n_members).astype(float)

    def _named(self, codes: Any) -> Any:
        """Return the classes of some codes, in their own dtype if none is the -1 of a gap."""
        if codes.min() < 0:  # as objects, so that whole numbers do not become floats
            return pd.array(np.append(self._panel.classes, np.array(None))[codes], object)
        return self._panel.classes.infer_objects().array.take(codes)

    def __repr__(self) -> str:
        figures = {
            "Observed agreement": f"{self.observed_agreement:.4f}",
            "Fleiss's kappa": f"{self.fleiss_kappa:.4f}",
            f"Krippendorff's alpha ({self.level})": f"{self.krippendorff_alpha:.4f}",
            "Effective members": f"{self.effective_members:.2f}",
        }
        if "gold_accuracy" in self.table:
            figures["Effective members, on gold"] = f"{self.gold_effective_members:.2f}"
        table = self.table.to_string(float_format="{:.4f}".format, max_rows=_MOST_PRINTED)
        lines = [
            f"A panel of {counted(self.n_members, 'member')} on {counted(self.n_items, 'item')}: "
            f"{counted(self.n_verdicts, 'verdict')} in {counted(len(self.classes), 'class')}",
            *(f"{name:<33}{value}" for name, value in figures.items()),
            *table.splitlines(),
            *self.notes,
        ]
        return "\n".join(map(printable, lines))
