import json
import os
import subprocess
import sys

import pytest

from curator.containers import SourceChanged
from curator.dataset.columns import scan_columns
from curator.document import Edit, SetFeatures
from curator.errors import Cancelled, CuratorError
from curator.exchange import is_annotation_set
from curator.exchange.photos import Photo
from curator.export import Plan, export
from curator.jobs import Progress
from curator.layouts.label_maps import read_label_map
from curator.opening import open_document
from curator.save.in_place import SaveAsOnly, save
from tests.support.datasets import detection_record, features, write_examples
from tests.support.documents import journalled, recovered, tree
from tests.support.exchange import objects, opened

SIZE = (100, 50)
YOLO = {"a.txt": "1 0.25 0.65 0.3 0.5\n", "a.jpg": SIZE, "classes.txt": "cat\ndog\n"}


def run(*words):
    command = [sys.executable, "-m", "curator", *map(str, words)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True)


def test_an_unchanged_set_keeps_its_stamp_and_its_unsaved_edits(lay_out):
    folder = lay_out(YOLO)
    before = tree(folder)
    with journalled(folder)[0] as document:
        document.apply(Edit.on("Set", [0], SetFeatures(features({"note": "kept"}))))
    assert tree(folder) == before
    (folder / "README").write_text("Neither this nor a new time changes the records.")
    os.utime(folder / "a.txt", (1, 1))
    (folder / "a.jpg").chmod(0o600)
    with recovered(folder) as again:
        assert again.dataset.fingerprint == document.dataset.fingerprint
        assert "note" in again.snapshot.record(0)
        with pytest.raises(SaveAsOnly, match="YOLO has no place for a change to “note”"):
            save(again)


@pytest.mark.parametrize(
    "change", [{"a.txt": "0 0.5 0.5 1 1"}, {"a.jpg": (60, 60)}, {"b.jpg": SIZE}, {"classes.txt": "cat\nwolf"}]
)
def test_a_changed_set_is_imported_again(lay_out, change):
    before, _ = opened(lay_out(YOLO))
    after, _ = opened(lay_out(change))
    assert list(map(objects, after)) != list(map(objects, before))


@pytest.mark.parametrize(("name", "at"), [("a.txt", 0), ("a.jpg", -9), ("classes.txt", 4)])
def test_a_change_that_keeps_size_and_time_is_imported(lay_out, name, at):
    (before,), _ = opened(folder := lay_out(YOLO))
    status = (folder / name).stat()
    content = bytearray((folder / name).read_bytes())
    content[at] ^= 1
    (folder / name).write_bytes(content)
    os.utime(folder / name, ns=(status.st_atime_ns, status.st_mtime_ns))
    (after,), _ = opened(folder)
    assert after.record != before.record


def test_a_changed_set_is_imported_again_while_it_is_open(lay_out):
    with open_document([lay_out(YOLO)]) as old:
        with open_document([lay_out({"a.txt": "0 0.5 0.5 1 1"})]) as new:
            assert new.snapshot.frame(0).annotation.names == ("cat",)
        assert old.snapshot.frame(0).annotation.names == ("dog",)


def test_opening_copies_nothing_and_reads_no_photo_whole(lay_out, user_folders, monkeypatch):
    folder = lay_out({f"{number % 2}/{number}.jpg": SIZE for number in range(300)})
    with open_document([folder]) as document:
        document.confirm_layout()
        monkeypatch.setattr(Photo, "read", None)
        assert len(scan_columns(document.dataset, document.layout)) == 300
    assert sum(path.stat().st_size for path in user_folders.rglob("*") if path.is_file()) < 100_000


def test_a_photo_that_changes_under_the_reader_is_noticed(lay_out):
    with open_document([folder := lay_out(YOLO)]) as document:
        (folder / "a.jpg").chmod(0o600)
        assert document.dataset.payload(0) and document.dataset.sources[0].is_unchanged()
        lay_out({"a.jpg": (60, 60)})
        assert not document.dataset.sources[0].is_unchanged()
        with pytest.raises(SourceChanged, match=r"a\.jpg was changed"):
            document.dataset.payload(0)


@pytest.mark.parametrize("name", ["a.txt", "classes.txt"])
def test_an_annotation_file_that_changes_is_noticed(lay_out, name):
    with open_document([folder := lay_out(YOLO)]) as document:
        os.utime(folder / name, (1, 1))
        assert document.dataset.sources[0].is_unchanged()
        lay_out({name: YOLO[name].replace("1", "0").replace("dog", "fox")})
        assert not document.dataset.sources[0].is_unchanged()


def test_label_files_that_change_places_make_another_set(lay_out):
    photos = {"train/a.jpg": SIZE, "val/a.jpg": SIZE}
    lines = ["0 0.5 0.5 0.2 0.2", "1 0.5 0.5 0.2 0.2"]
    fingerprints = []
    for train, val in (lines, lines[::-1]):
        _, document = opened(lay_out(photos | {"train/a.txt": train, "val/a.txt": val}))
        fingerprints.append(document.dataset.fingerprint)
    assert fingerprints[0] != fingerprints[1]


def test_cancel_leaves_no_records(lay_out, user_folders):
    folder, reached = lay_out({f"{number}.png": (4, 4) for number in range(70)}), [0.0]
    with pytest.raises(Cancelled):
        opened(folder, progress=Progress(reached.append, lambda: reached[-1] > 0.5))
    assert not any(path.stat().st_size for path in user_folders.rglob("*") if path.is_file())
    assert len(opened(folder)[0]) == 70


def test_several_images_or_a_pattern(lay_out):
    folder = lay_out({"a.jpg": SIZE, "b.png": SIZE, "c.jpg": SIZE})
    assert len(opened(folder / "a.jpg")[0]) == 1
    assert len(opened(folder / "*.jpg")[0]) == 2
    assert opened(folder / "a.jpg", folder / "b.png")[1].dataset.name == "set (2 files)"


def test_bare_photos_are_ready_for_boxes(lay_out, tmp_path):
    folder, edits = lay_out({"a.jpg": SIZE, "b.jpg": SIZE}), tmp_path / "edits.jsonl"
    edits.write_text(
        json.dumps({"record": 1, "op": "add-box", "xyxy": [1, 2, 30, 40], "label": 1, "name": "badge"})
    )
    run("export", folder, "--edits", edits, "-o", tmp_path / "out.tfrecord")
    frames, _ = opened(tmp_path / "out.tfrecord")
    assert list(map(objects, frames)) == [[], [("badge", [1, 2, 30, 40])]]
    assert frames[1].annotation.classes == (1,)


def test_export_prints_the_notes_and_writes_the_label_map(lay_out, tmp_path):
    printed = run("export", lay_out({**YOLO, "gone.txt": YOLO["a.txt"]}), "-o", tmp_path / "out.tfrecord")
    assert "not found were left out (1): gone." in printed.stderr
    assert read_label_map(tmp_path / "label_map_out.pbtxt").names == {0: "cat", 1: "dog"}


def test_shards_stay_shards_and_load_no_reader(lay_out):
    folder = lay_out(YOLO)
    write_examples(folder / "train.tfrecord", [detection_record()])
    assert not is_annotation_set(folder)
    script = (
        "import sys; from curator.opening import open_document; "
        "print(open_document(sys.argv[1:]).imported, 'curator.exchange' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True).split() == [
        "None",
        "False",
    ]
    (folder / "train.tfrecord").write_text("not records")
    with pytest.raises(CuratorError, match=r"train\.tfrecord is text"):
        opened(folder)


def test_an_export_never_replaces_the_set_that_it_reads(lay_out):
    before = tree(folder := lay_out(YOLO))
    with open_document([folder]) as document, pytest.raises(CuratorError, match="one of the sources"):
        export(document.snapshot, folder, Plan("yolo", overwrite=True))
    assert tree(folder) == before
