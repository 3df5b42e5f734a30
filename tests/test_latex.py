import numpy as np
import pandas as pd
import pytest

from fastens._core.latex import escape, to_latex


def test_a_table_in_full():
    table = pd.DataFrame(
        {
            "p_key": [0.05, 0.0001],
            "name": ["a_b", None],
            "count": [12345, -1],
            "corr": [-0.26789, -0.0001],
            "p_q": [0.0004, 0.0456],
        }
    )
    assert to_latex(table, n_keys=1).splitlines() == [
        r"\begin{tabular}{rlrrr}",
        r"\toprule",
        r"p\_key & name & count & corr & p\_q \\",
        r"\midrule",
        r"$0.05$ & a\_b & $12{,}345$ & $-0.268$ & $< 0.001$ \\",
        r"$0.0001$ & -- & $-1$ & $0.000$ & $0.046$ \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        (0.000123, "$0.00012$"),
        (12.3456, "$12.35$"),
        (123456.7, "$123457$"),
        (1.234e-9, r"$1.23 \times 10^{-9}$"),
        (-np.inf, r"$-\infty$"),
        (np.nan, "--"),
    ],
)
def test_digits_follow_the_size(value, cell):
    assert to_latex(pd.DataFrame({"x": [value]})).splitlines()[4] == cell + r" \\"


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("&%$#_", r"\&\%\$\#\_"),
        ("~^<", r"\textasciitilde{}\textasciicircum{}\textless{}"),
        ("[1]*", "{[}1{]}{*}"),
        ("a--b\n", r"a-{}-b\textbackslash{}n"),
    ],
)
def test_names_stay_text(text, escaped):
    assert escape(text) == escaped
