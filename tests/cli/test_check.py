import json
import shutil
from html.parser import HTMLParser

import pytest

from tests.support.datasets import detection_record, write_examples

PLANTED = {
    "feature-missing": [16],
    "lists-misaligned": [2],
    "value-not-finite": [27],
    "image-undecodable": [33],
    "image-exif-rotated": [4],
    "image-size-mismatch": [32],
    "image-format-mismatch": [0],
    "image-blank": [23],
    "box-reversed": [15],
    "box-outside": [13],
    "box-empty": [12],
    "box-duplicate": [25],
    "label-unknown": [21],
    "duplicate-exact": [34, 35],
    "duplicate-near": [5, 36],
}


@pytest.fixture
def planted(request, tmp_path):
    return (
        shutil.copytree(request.config.rootpath / "tests/data/planted-faults", tmp_path / "in")
        / "train.record"
    )


def reported(output):
    found = {}
    for finding in json.loads(output)["findings"]:
        found.setdefault(finding["check"], []).append(finding["record"])
    return found


def test_every_planted_fault_is_listed(curator, planted):
    found = reported(curator("check", planted, "--json", status=1))
    assert {name: found[name] for name in PLANTED} == PLANTED
    text = curator("check", planted, status=1)
    assert text.index("box-reversed: 1 error.") < text.index("duplicate-near: 2 warnings.")
    assert "record 32  The record says 90×120, and the image is 120×90." in text


def test_the_fixes_clear_every_planted_fault(curator, planted, tmp_path):
    curator("check", planted, "--fix-edits", tmp_path / "fixes.jsonl", status=1)
    curator("export", planted, "--edits", tmp_path / "fixes.jsonl", "-o", planted.with_name("fixed.record"))
    output = curator("check", planted.with_name("fixed.record"), "--json")
    assert not PLANTED.keys() & reported(output).keys()
    assert json.loads(output)["records"] == 44 - 8


def test_choosing_checks(curator, planted):
    chosen = curator("check", planted, "--only", "box-*,image-blank", "--skip", "box-[oer]*", "--json")
    assert list(reported(chosen)) == ["image-blank", "box-duplicate"]
    assert "1 warning" in curator("check", planted, "--only", "image-blank", "--strict", status=1)
    listed = json.loads(curator("check", "--list", "--no-pixels", "--json"))["checks"]
    assert listed and not any(check["needs_pixels"] for check in listed)


def test_against(curator, tmp_path):
    train = write_examples(tmp_path / "train.record", map(detection_record, (0, 1, 2)))
    val = write_examples(tmp_path / "val.record", map(detection_record, (3, 1)))
    assert reported(curator("check", val, "--against", train, "--json")) == {"duplicate-leak": [1]}


def test_refusals(curator, planted):
    before = planted.read_bytes()
    assert "Did you mean “box-empty”?" in curator("check", planted, "--only", "box-emty", status=2)
    assert "Name a dataset" in curator("check", status=2)
    assert "every check" in curator("check", planted, "--skip", "*", status=2)
    assert "no such folder" in curator("check", planted, "--html", planted.parent / "no/r.html", status=2)
    assert "being read" in curator("check", planted, "--fix-edits", planted, status=2)
    assert planted.read_bytes() == before


def test_text_from_the_data_stays_text_in_the_report(curator, tmp_path):
    name = "<b>{cat}</b> & <u>co"
    records = [detection_record(seed) for seed in range(4)]
    records[2]["image/object/class/text"] = [name, "dog"]
    curator(
        "check", write_examples(tmp_path / "a&b.record", records), "--html", tmp_path / "r.html", status=1
    )
    parser, tags, texts = HTMLParser(), [], []
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((tmp_path / "r.html").read_text("utf-8"))
    assert any(name in text for text in texts) and "a&b.record" in texts
    assert {"image", "rect"} <= {tag for tag, _ in tags}
    assert all(attributes.get("href", "#").startswith(("#", "data:")) for _, attributes in tags)


def test_a_finding_about_the_whole_dataset_is_in_no_record(curator, tmp_path):
    path = write_examples(tmp_path / "sorted", [{"label": number // 20} for number in range(60)])
    assert curator("check", path).endswith("0 errors and 1 warning about the dataset as a whole.\n")


def test_thresholds_are_listed_and_set(curator, tmp_path):
    record = detection_record(0, [(10, 10, 16, 16)], keypoints=False)
    path = write_examples(tmp_path / "train.record", [record])
    assert "box-tiny.pixels=3" in curator("check", "--list")
    assert "box-tiny" not in reported(curator("check", path, "--json"))
    assert reported(curator("check", path, "--json", "--threshold", "box-tiny.pixels=8"))["box-tiny"] == [0]
    assert "NAME=VALUE" in curator("check", path, "--threshold", "8", status=2)
    assert "curator check --list" in curator("check", path, "--threshold", "tiny=8", status=2)


def test_a_finding_has_the_hint_of_the_error_behind_it(curator, tmp_path):
    path = write_examples(tmp_path / "train.record", [{"image/path": "away.jpg"}])
    layout = tmp_path / "paths.toml"
    layout.write_text('version = 1\nname = "paths"\n[image]\nfeature = "image/path"\nencoding = "path"\n')
    assert "`root` under [image]" in curator("check", path, "--layout", layout)
