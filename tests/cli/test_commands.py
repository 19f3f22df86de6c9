import gzip
import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from tests.support.datasets import datum, mtcnn_record, payloads, picture, write_examples, write_lmdb
from tests.support.documents import on_disk, tree, write_shards


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    """In the working folder: `train`, a damaged copy of it, an LMDB and a text file."""
    monkeypatch.chdir(tmp_path)
    path = write_examples(tmp_path / "train", map(mtcnn_record, range(4)))
    damaged = bytearray(path.read_bytes())
    damaged[100] ^= 1
    (tmp_path / "damaged").write_bytes(damaged)
    (tmp_path / "notes").write_text("Some words.\n")
    write_lmdb(tmp_path / "db", (datum(seed, "tutorial") for seed in range(3)))
    return path


def test_info_says_what_a_dataset_is(curator):
    facts = json.loads(curator("info", "db", "--json"))
    expected = {"container": "lmdb", "message": "datum", "dialect": "tutorial", "records": 3, "damage": []}
    assert facts.items() >= expected.items()
    assert facts["features"]["data"] == "bytes"
    assert "mtcnn" in curator("info", "train")


def test_verify_reports_damage_and_counts_sound_records(curator):
    facts = json.loads(curator("info", "damaged", "--verify", "--json"))
    assert (facts["records"], [each["offset"] for each in facts["damage"]]) == (3, [0])


def test_show_gives_pixels_and_leaves_out_placeholders(curator):
    boxed = json.loads(curator("show", "train", "--index", 0, "--json", "--png", "0.png"))
    assert boxed["image"] == {"width": 48, "height": 48, "channels": 3}
    assert (boxed["label"], boxed["boxes"][0]["xyxy"], boxed["landmarks"]) == (1, [6, -3, 36, 54], [])
    np.testing.assert_array_equal(Image.open("0.png"), picture(48, 48)[..., ::-1])
    pointed = json.loads(curator("show", "train", "--index", 1, "--json"))
    assert (pointed["boxes"], pointed["landmarks"][2]) == ([], [24, 24])


def test_odd_values_neither_break_json_nor_steer_the_terminal(curator, tmp_path):
    write_examples(tmp_path / "odd", [{"x": [float("nan"), float("inf")], "text": "\x1b[31m"}])
    assert json.loads(curator("show", "odd", "--json"))["features"]["x"] == [None, None]
    assert "\x1b" not in curator("show", "odd") + curator("info", "odd")


@pytest.mark.parametrize("plan", [(), ("--shuffle",)])
def test_a_cut_off_file_is_repaired(curator, tmp_path, data, plan):
    (tmp_path / "cut").write_bytes(data.read_bytes()[:-9])
    assert "out: 3 records" in curator("export", "cut", "-o", "out", "--skip-damaged", *plan)


def test_export_copies_bytes_and_keeps_the_container(curator, tmp_path, data):
    assert curator("export", "train", "-o", "copy") == "copy: 4 records\n"
    assert (tmp_path / "copy").read_bytes() == data.read_bytes()
    curator("export", "train", "-o", "copy", "--compression", "gzip", "--overwrite")
    assert gzip.decompress((tmp_path / "copy").read_bytes()) == data.read_bytes()
    curator("export", "db", "-o", "new/db")
    assert payloads(tmp_path / "new" / "db") == payloads(tmp_path / "db")


def test_export_joins_shards_and_applies_edits(curator, tmp_path):
    shards = write_shards(tmp_path / "shards")
    (tmp_path / "edits").write_text('{"record": 5, "op": "drop"}\n')
    curator("export", "shards/train@3", "-o", "all", "--edits", "edits")
    assert payloads(tmp_path / "all") == on_disk(shards)[:5] + on_disk(shards)[6:]


def test_export_says_what_it_was_allowed_to_leave_out(curator, tmp_path, data):
    assert "1 damaged record" in curator("export", "damaged", "-o", "repaired", "--skip-damaged")
    assert payloads(tmp_path / "repaired") == payloads(data)[1:]
    printed = curator("export", "train", "-o", "plain", "--to-layout", "classification", "--allow-loss")
    assert "Lost: Boxes (2 records)." in printed


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("info absent", "absent does not exist"),
        ("info notes", "notes is text"),
        ("info train db", "cannot be one dataset"),
        ("info train --layout nonsense", "nonsense"),
        ("info train --label-map absent", "absent"),
        ("show train --index 4", "no record 4"),
        ("show train --index -1", "no record -1"),
        ("show train --frame 1", "no frame 1"),
        ("show damaged", "checksum"),
        ("show train --png train", "being read"),
        ("show train --png absent/0.png", "Cannot write"),
        ("export train -o notes", "--overwrite"),
        ("export train -o train --overwrite", "one of the sources"),
        ("export train -o notes/out", "not a folder"),
        ("export train -o . --overwrite", "no name for an export"),
        ("export damaged -o out", "--skip-damaged"),
        ("export train -o out --format lmdb", "--allow-loss"),
        ("export train -o out --format nonsense", "nonsense"),
        ("export db -o out --compression gzip", "Only TFRecord"),
        ("export train -o out --edits notes", "notes, line 1"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(curator, tmp_path, command, cause):
    before = tree(tmp_path)
    (line,) = curator(*command.split(), status=2).splitlines()
    assert line.startswith("curator: ") and cause in line
    assert tree(tmp_path) == before


@pytest.mark.parametrize("command", ["info", "export train", "show train --index x", "info train --nonsense"])
def test_a_usage_error_shows_the_usage(curator, command):
    assert "Usage: curator" in curator(*command.split(), status=2)


def test_a_command_loads_no_qt():
    command = [sys.executable, "-X", "importtime", "-m", "curator", "info", "train"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "mtcnn" in result.stdout and "PySide6" not in result.stderr


@pytest.mark.parametrize("command", ["show photo.png --png", "check photo.png --html"])
def test_an_imported_file_is_never_overwritten(curator, command):
    Image.fromarray(picture(8, 8)).save("photo.png")
    assert "being read" in curator(*command.split(), "photo.png", status=2)
