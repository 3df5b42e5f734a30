"""What a table's columns mean, however the table is held."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fastens._core.schema import Schema
from fastens._core.tables import read_table

COLUMNS = {
    "size": [1.5, None, 3.0, 4.0],
    "count": [1, 2, None, 4],
    "flag": [True, False, True, None],
    "color": ["red", None, "blue", "red"],
    "zip": ["02139", "10001", "02139", None],
}
NAN = np.nan
MATRIX = [[1.5, 1, 1, 0, 1], [NAN, 2, 0, NAN, 2], [3, NAN, 1, 3, 1], [4, 4, NAN, 0, NAN]]


def read(X, schema=None):
    schema = (schema or Schema()).learn(read_table(X))
    return schema.encode(read_table(X)), schema


def polars(**options):
    return pytest.importorskip("polars").DataFrame(COLUMNS, **options)


def arrow():
    return pytest.importorskip("pyarrow").table(COLUMNS)


HOLDERS = {
    "pandas": lambda: pd.DataFrame(COLUMNS),
    "objects": lambda: pd.DataFrame(COLUMNS, dtype=object),
    "nullable": lambda: pd.DataFrame(COLUMNS).convert_dtypes(),
    "categorical": lambda: pd.DataFrame(COLUMNS).astype({"color": "category"}),
    "arrow-backed": lambda: arrow().to_pandas(types_mapper=pd.ArrowDtype),
    "arrow": arrow,
    "dictionary": lambda: arrow().set_column(3, "color", arrow()["color"].dictionary_encode()),
    "record batch": lambda: arrow().to_batches()[0],
    "polars": polars,
    "enum": lambda: polars(schema_overrides={"zip": pytest.importorskip("polars").Categorical}),
    "dicts": lambda: pd.DataFrame(COLUMNS, dtype=object).to_dict("records"),
    "lists": lambda: list(zip(*COLUMNS.values(), strict=True)),
    "array": lambda: pd.DataFrame(COLUMNS).convert_dtypes().to_numpy(),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_every_kind_of_table_reads_alike(holder):
    X, schema = read(HOLDERS[holder]())
    assert_array_equal(X, MATRIX)
    assert list(schema.categories().values()) == [["red", "blue"], ["02139", "10001"]]
    assert schema.owners.tolist() == [3, 4, 4, 3]


def test_a_matrix_of_floats_is_not_copied():
    X = np.ones((3, 2))
    assert read(X)[0] is X


def test_numbers_are_categories_where_they_are_declared_so():
    X, schema = read(pd.DataFrame({"day": pd.Categorical([7, 1, 7], categories=[1, 3, 7])}))
    assert (X.ravel().tolist(), schema.categories()) == ([0, 1, 0], {"day": [7, 1]})
    assert read([{"day": 1.0}, {"day": 3}], schema)[0].ravel().tolist() == [1, 2]


def test_numbers_written_as_text_stay_numbers():
    X, schema = read([["1.5", "7", "a"], ["2", "8", "b"]])
    assert (X.tolist(), list(schema.categories())) == ([[1.5, 7, 0], [2, 8, 1]], [2])
    assert read([[Decimal("0.5")], [Decimal(2)]])[0].tolist() == [[0.5], [2]]
    assert read([["3"]], read([[1.0]])[1])[0].tolist() == [[3]]
    assert read([["250.8"], ["V57"]])[1].categories() == {0: ["250.8", "V57"]}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([{"a": 1}, {"a": "?"}], "text '\\?' at row 1, column 'a', which holds numbers"),
        ([{"a": "?"}, {"a": 1}], "number 1 at row 1, column 'a', which holds text"),
        ([{"a": 1}, {"a": 10**400}], "infinity at row 1, column 'a'"),
        ([{"a": None, "b": -1e101}], "-1e\\+101 at row 0, column 'b'"),
        ([{"a": [1]}], "column 'a' of X"),
        ([{"a": 1}, [1]], "all be dicts"),
        ([{"a": 1j}], "row 0, column 'a'"),
        ([{"a": dt.datetime(2020, 1, 1)}], "column 'a'.*convert it to numbers"),
        (pd.DataFrame({"a": pd.to_datetime(["2020-01-01"])}), "column 'a'.*convert it to numbers"),
        ([dict.fromkeys(range(100_001), 0)], "more than 100,000 different keys"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_cells_are_located(rows, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        read(rows)


NUMBERS = st.none() | st.floats(-9, 9) | st.integers(0, 3) | st.just(NAN) | st.booleans()
WORDS = st.none() | st.just(NAN) | st.sampled_from(["a", "b", "c", "d", "7", ""])
ROWS = st.lists(
    st.fixed_dictionaries({}, optional={"x": NUMBERS, "u": WORDS, "y": NUMBERS, "v": WORDS}),
    min_size=1,
    max_size=12,
)


@given(ROWS)
def test_one_row_at_a_time_and_the_short_way_agree_with_the_whole(rows):
    schema = blank = Schema(max_categories=2, is_streamed=True)
    expected, whole = read(rows, blank)
    for row, values in zip(rows, expected, strict=True):
        if (short := schema.encode_row(row, False)) is not None:
            assert_array_equal(np.array(short, float), schema.encode(read_table([row]))[0])
        before, short = schema, schema.encode_row(row, True)
        found, schema = read([row], schema)
        assert_array_equal(found[0], values[: schema.n_columns])
        if short is not None:
            assert schema is before
            assert_array_equal(np.array(short, float), found[0])
    assert (schema.names, schema.books, schema.empty) == (whole.names, whole.books, whole.empty)
    assert max(map(len, schema.books.values()), default=0) <= 4


def test_pandas_default_labels_are_positions_unless_the_model_learned_them():
    schema = read(pd.DataFrame({"a": [1.0], "b": ["x"]}))[1]
    X, after = read(pd.DataFrame([[2.0, "x"]]), schema)
    assert (X.tolist(), after) == ([[2, 0]], schema)
    schema = read([{1: 1.0, 0: 2.0}])[1]
    assert read(pd.DataFrame([[3.0, 4.0]]), schema)[0].tolist() == [[4, 3]]


@pytest.mark.parametrize("categorical", [False, True])
@pytest.mark.parametrize(("learned", "given"), [([7, 2.5], ["2.5", "7"]), (["7", "2"], [2.0, 7])])
def test_a_category_is_the_same_as_a_number_and_as_text(categorical, learned, given):
    schema = read(pd.DataFrame({"a": pd.Categorical(learned)}), Schema(categorical=categorical))[1]
    X, after = read(pd.DataFrame({"a": pd.Categorical(given)}), schema)
    assert (X.tolist(), after) == ([[1], [0]], schema)
    assert schema.encode_row({"a": given[0]}, False) in ([1], None)


def test_a_later_fraction_does_not_decide_what_a_stream_s_column_holds():
    X, schema = read([{"zip": "10001"}, {"price": "0.5", "n": "3"}], Schema(is_streamed=True))
    assert (X[1, 1:].tolist(), schema.categories()) == ([0.5, 3], {"zip": ["10001"]})


@pytest.mark.parametrize("is_streamed", [False, True])
def test_an_empty_string_is_missing_among_numbers_written_as_text(is_streamed):
    X, schema = read([["0.5", "", "a"], ["", "2", ""]], Schema(is_streamed=is_streamed))
    assert_array_equal(X, [[0.5, NAN, 0], [NAN, 2, 1]])
    assert schema.categories() == {2: ["a", ""]}


@pytest.mark.parametrize("value", [dt.time(9), pd.Period("2020-01")])
def test_times_of_day_and_periods_must_be_declared(value):
    with pytest.raises(ValueError, match="convert it to numbers"):
        read([{"a": value}])
    schema = read(pd.DataFrame({"a": pd.Categorical([value])}))[1]
    assert read([{"a": value}], schema)[0].tolist() == [[0]]


@given(
    st.lists(st.tuples(*[st.sampled_from(["a", "b", "c", "7", "", None])] * 2), min_size=1),
    st.booleans(),
)
def test_texts_learned_row_by_row_get_the_levels_that_a_table_gives(cells, by_name):
    rows = [{"p": p, "n": 1.0, "q": q} for p, q in [("x", "y"), *cells]]
    rows = rows if by_name else [list(row.values()) for row in rows]
    blank = Schema(max_categories=3, is_streamed=True)
    schema, whole = blank.learn(read_table(rows[:1])), blank.learn(read_table(rows))
    for row in rows:
        schema = schema.learn_texts(row)
    assert schema.books == whole.books
    assert_array_equal(schema.owners, whole.owners)


def test_equal_values_share_a_bucket():
    def learned(schema, values):
        return schema.learn(read_table([[value] for value in values], categorical=True))

    full = learned(Schema(categorical=True, max_categories=100), range(2, 102))
    books = [learned(full, [value]).books[0] for value in (True, 1, 1.0)]
    assert books[0] == books[1] == books[2] != full.books[0]
