"""Class probabilities as spreadsheets save them."""

import pytest

from curator.embeddings.probability_table import read_table


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nrecord;cat;dog\n7;0,25;0,75\n",
        "cat,dog,Record\n0.25,0.75,7\n",
        "record,cat,dog,\n7,0.25,0.75,\n",
        ",cat,dog\n7,0.25,0.75\n",
    ],
)
def test_a_table_reads_alike_however_it_is_saved(tmp_path, text):
    (tmp_path / "table.csv").write_text(text)
    table = read_table(tmp_path / "table.csv")
    assert (table.header, table.records.tolist()) == (["cat", "dog"], [7])
    assert table.values.tolist() == [[0.25, 0.75]]
