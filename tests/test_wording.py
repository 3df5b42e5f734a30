from fastens._core.wording import counted, natural_key


def test_counts_agree_with_their_nouns():
    found = [counted(1, "row"), counted(0, "row"), counted(1, "class"), counted(1200, "class")]
    assert found == ["1 row", "0 rows", "1 class", "1,200 classes"]


def test_numbers_sort_by_value_wherever_they_stand():
    labels = [-10, "-2", "0.25", 0.5, "2", 10, "2b", "10a", "c", "c2", "c10"]
    assert sorted(labels[1::2] + labels[::2], key=natural_key) == labels
