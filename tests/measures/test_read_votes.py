"""What only Python can ask of the reader. The commands' tests cover how it tells the columns."""

from io import StringIO

import pytest

from fastens.measures import read_votes

TABLE = "won,a,b,c\n1,0.9,1,1\n0,0.2,1,0\n0,0.6,0,1\n1,0.4,1,\n"


def test_a_path_and_an_open_file_read_alike(tmp_path):
    (path := tmp_path / "votes.csv").write_text(TABLE)
    with path.open("rb") as file:
        for source in (path, str(path), file, StringIO(TABLE)):
            votes, notes = read_votes(source, label="won")
            assert votes.correct.tolist() == [[1, 1, 1], [1, 0, 1], [0, 1, 0]]
            assert "Left out 1 row with gaps in c." in notes


@pytest.mark.parametrize("positive", [0, 0.0, False, "0"])
def test_positions_and_classes_need_not_be_text(positive):
    votes, _ = read_votes(StringIO(TABLE), label=1, members=iter(["b", 2]), pos_label=positive)
    assert votes.member_names == ["b", "a"]
    assert votes.predictions[:, 1].tolist() == ["0", "1", "0", "1"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"label": "a"}, "like a measurement.*--label.*label= in Python"),
        ({"label": "b", "members": "won"}, "the stream gives 1 .*members= in Python"),
        ({"label": "won", "pos_label": 2}, "the positive class must be one of two"),
    ],
)
def test_messages_make_sense_in_python(options, cause):
    with pytest.raises(ValueError, match=cause):
        read_votes(StringIO(TABLE), **options)
