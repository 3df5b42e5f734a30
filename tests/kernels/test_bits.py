import numpy as np
import pytest

from fastens_kernels.bits import count_pairs, empty_bits, empty_pairs, majority, pack
from fastens_kernels.jit import kernel

majority_kernel = kernel(lambda bits, right: majority(bits, right))


def unpack(bits):
    return np.unpackbits(bits.view(np.uint8), axis=-1, bitorder="little")


@pytest.mark.parametrize("n_rows", [1, 63, 64, 65, 257, 8192, 8300, 31_000])
@pytest.mark.parametrize("n_members", [1, 2, 3, 8, 31, 32, 33, 70])
def test_packing_pairs_and_majority(n_rows, n_members):
    votes = np.random.default_rng(n_rows).choice([0, 0, 1, 255], (n_rows, n_members)).astype("u1")
    votes[:, 0] = 1  # the largest counts
    right = (votes > 0).astype(int)
    bits, both = empty_bits(n_members, n_rows=n_rows), empty_pairs(n_members)
    pack(votes.ravel(), 0, n_rows, bits, 0)
    np.testing.assert_array_equal(unpack(bits)[:, :n_rows], right.T)
    assert not unpack(bits)[:, n_rows:].any()

    count_pairs(bits, 0, 0, bits.shape[1], both)
    np.testing.assert_array_equal(np.tril(both[:, :n_members]), np.tril(right.T @ right))

    won = empty_bits(n_rows=n_rows)
    majority_kernel(bits, won)
    np.testing.assert_array_equal(unpack(won)[:n_rows], 2 * right.sum(axis=1) > n_members)
