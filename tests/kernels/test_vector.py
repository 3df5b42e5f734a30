import numba
import numpy as np
import pytest

from fastens_kernels import vector as v
from fastens_kernels.jit import kernel
from fastens_kernels.vector import view


@kernel
def arithmetic(a, b, out):
    x, y = v.load(a, 0), v.load(b, 0)
    v.store(out, (0, 0), 3 - x * y + 1)
    v.store(out, (1, 0), v.select(x < y, x, 2))
    v.store(out, (2, 0), v.minimum(x, y))
    v.store(out, (3, 0), v.maximum(x, 5))
    v.store(out, (4, 0), v.running_totals(x))
    return v.total(x), v.smallest(x), v.largest(x), v.to_bits(x >= y)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "i4", "u8", "f4", "f8"])
def test_lanes_follow_numpy(dtype):
    lanes = v.BYTES // np.dtype(dtype).itemsize
    a, b = np.random.default_rng(0).integers(-100, 100, (2, lanes)).astype(dtype)
    out = np.zeros((5, lanes), dtype)
    found = arithmetic(a, b, out)
    expected = [3 - a * b + 1, np.where(a < b, a, 2), np.minimum(a, b), np.maximum(a, 5)]
    np.testing.assert_array_equal(out, [*expected, a.cumsum(dtype=dtype)])
    bits = sum(1 << int(lane) for lane in np.flatnonzero(a >= b))
    assert found == (a.sum(dtype=dtype), a.min(), a.max(), bits)


def test_nan_survives_compilation():
    @kernel
    def present(a):
        x = v.load(a, 0)
        return v.to_bits(x == x), v.to_bits(x != x), v.total(v.maximum(x, 0.0))

    assert present(np.array([1, np.nan, -2, 4])) == (0b1101, 0b0010, 5)


def test_bits_and_conversions():
    @kernel
    def run(word, small, wide, counts):
        signed = view(word, np.int8)
        v.store(small, 0, v.interleave(signed, v.convert(v.from_bits(word, 8), np.int8)))
        v.store(wide, 0, v.fma(abs(v.convert(signed, np.float32)), 2.0, 0.5))
        v.store(counts, 0, v.popcount(v.pack_lanes((word, ~word))))
        return v.lowest_bit(word)

    word = np.array([0xFF00_7F80_0102_03A8], np.uint64)
    small, wide, counts = np.zeros(16, "i1"), np.zeros(8, "f4"), np.zeros(2, "u8")
    assert run(word[0], small, wide, counts) == 3
    assert small[::2].tolist() == word.view("i1").tolist()
    assert small[1::2].tolist() == [0, 0, 0, 1, 0, 1, 0, 1]
    assert wide.tolist() == [2 * abs(int(byte)) + 0.5 for byte in word.view("i1")]
    assert counts.tolist() == [23, 41]


@pytest.mark.parametrize("index", [(0, 3), (0, -1), (2, 0)])
def test_bounds_checks_cover_every_lane(index):
    read = numba.njit(boundscheck=True)(lambda a, at: v.total(v.load(a, at)))
    write = numba.njit(boundscheck=True)(lambda a, at: v.store(a, at, v.splat(1.0)))
    array = np.zeros((2, 6))
    write(array, (1, 2))
    assert read(array, (1, 1)) == 3
    for function in (read, write):
        with pytest.raises(IndexError):
            function(array, index)


def test_a_prefetch_changes_nothing():
    @kernel
    def read(table):
        v.prefetch(table, (1, 2))
        return table[1, 2]

    table = np.arange(6.0).reshape(2, 3)
    assert read(table) == 5
    assert table.ravel().tolist() == [0, 1, 2, 3, 4, 5]


def test_log():
    compiled = kernel(lambda x: v.log(x))
    values = np.r_[1, np.sqrt(2), 10 ** np.random.default_rng(0).uniform(-300, 300, 500), 0.7, 1.4]
    np.testing.assert_allclose([compiled(x) for x in values], np.log(values), rtol=2e-15, atol=0)


def test_the_log_of_lanes_has_the_bits_of_the_log_of_each():
    of_one = kernel(lambda x: v.log(x))
    of_ten = kernel(lambda x, out: v.store(out, 0, v.log(v.load(x, 0, 10))))
    values, logs = np.r_[0, 1, 10 ** np.random.default_rng(0).uniform(-300, 300, 8)], np.empty(10)
    of_ten(values, logs)
    assert logs.tolist() == [of_one(x) for x in values]
    assert np.isfinite(logs[0])


def test_a_wrong_guess_changes_no_result():
    compiled = kernel(lambda actual, expected: v.speculate(actual, expected))
    assert (compiled(3, 3), compiled(3, -1)) == (3, 3)
