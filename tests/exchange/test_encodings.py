"""Annotation files that are not plain UTF-8."""

import json

import pytest
from PIL import Image

import curator
from curator.cli import main
from curator.exchange.readers.reader import FileHead
from curator.text import GuessedEncodingWarning


@pytest.fixture
def coco(tmp_path):
    Image.new("RGB", (40, 30)).save(tmp_path / "a.jpg")
    content = {
        "images": [{"id": 1, "file_name": "a.jpg"}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [1, 2, 10, 12]}],
        "categories": [{"id": 1, "name": "café"}],
    }
    path = tmp_path / "coco.json"
    path.write_bytes(json.dumps(content, ensure_ascii=False).encode("cp1252"))
    return path


def test_a_guess_is_repeated_when_the_import_comes_from_the_cache(coco):
    for _ in range(2):
        with pytest.warns(GuessedEncodingWarning, match=r"coco\.json"), curator.open(coco) as data:
            assert data[0].annotation.names == ("café",)


def test_a_command_names_the_guess_once_on_stderr(coco, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["curator", "info", str(coco)])
    with pytest.raises(SystemExit):
        main()
    assert capsys.readouterr().err.count("coco.json is not Unicode. It was read as cp1252") == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("padding", range(4))
def test_the_head_of_a_long_file_is_cut_between_characters(tmp_path, encoding, padding):
    text = '{"names": "' + " " * padding + "🐈" * 40_000 + '"}'
    (tmp_path / "a.json").write_bytes(text.encode(encoding))
    head = FileHead(tmp_path / "a.json")
    assert head.is_json_object and text.startswith(head.text)
