"""Seeded frames with text and gaps."""

import numpy as np
import pandas as pd


def table(seed=0, n_rows=80, n_classes=2, n_levels=5, gaps=0.15):
    """Two columns of text and two of numbers. They, and their gaps, say something of the class."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n_rows) % n_classes)

    def gappy(values):
        return pd.Series(values).mask(rng.random(n_rows) < gaps * rng.uniform(0, 2, n_classes)[y])

    def numbers():
        return gappy((rng.normal(size=n_rows) + 0.7 * rng.normal(size=n_classes)[y]).round(1))

    def text(prefix):
        liking = rng.normal(size=(n_classes, n_levels))[y] + rng.gumbel(size=(n_rows, n_levels))
        return gappy([f"{prefix}{level}" for level in liking.argmax(axis=1)])

    columns = {"size": numbers(), "town": text("t"), "age": numbers(), "job": text("j")}
    return pd.DataFrame(columns), y


def lookup(seed, n_classes, n_rows=2000, n_levels=40):
    """The label is a random function of a category, beside a column of noise."""
    rng = np.random.default_rng(seed)
    levels = rng.integers(n_levels, size=n_rows)
    frame = pd.DataFrame({"noise": rng.normal(size=n_rows), "code": [f"c{k}" for k in levels]})
    return frame, rng.integers(n_classes, size=n_levels)[levels]
