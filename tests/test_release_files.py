"""Everything that version 0.1 stored opens whole.

That version wrote tests/data/release-0.1 in /tmp/curator-fixture. Each test moves it to a folder of its own,
and puts right what depends on the place: the paths, the names made from them, and the files' stamps.
"""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from curator import folders
from curator.containers import stamp
from curator.document import DISMISSED, REVIEWED
from curator.document.edits_file import read_edits
from curator.document.journal.tables import VERSION
from curator.export import Plan, export
from curator.export.presets import load_preset
from curator.layouts.skeletons import Skeleton, skeletons
from curator.layouts.store import find_layout
from curator.messages import first
from curator.opening import open_document
from tests.support.datasets import payloads
from tests.support.documents import journalled, recovered, shown

RELEASE = Path(__file__).parent / "data" / "release-0.1"
WRITTEN_IN = "/tmp/curator-fixture"
FACES_JOURNAL = hashlib.sha256(f'["{WRITTEN_IN}/sets/faces/train.tfrecord"]'.encode()).hexdigest()[:32]


@pytest.fixture
def sets(tmp_path):
    shutil.copytree(RELEASE / "home" / "config" / "curator", folders.config())
    return shutil.copytree(RELEASE / "sets", tmp_path.resolve() / "sets")


def digest(paths):
    return hashlib.sha256(json.dumps(list(map(str, paths))).encode()).hexdigest()


def install_journal(is_faces, source):
    stored = RELEASE / "home" / "data" / "curator" / "journals"
    (original,) = (path for path in stored.iterdir() if (path.stem == FACES_JOURNAL) == is_faces)
    path = folders.data("journals", digest([source])[:32] + ".sqlite")
    path.parent.mkdir(parents=True)
    shutil.copy(original, path)
    state = {"sources": json.dumps([str(source)]), "fingerprint": json.dumps([stamp(source)])}
    with closing(sqlite3.connect(path)) as database, database:
        database.executemany("REPLACE INTO state VALUES (?, ?)", state.items())
    return path


def exported(sets):
    return [payload for path in sorted((sets / "exported").glob("out-*")) for payload in payloads(path)]


@pytest.mark.parametrize("name", ["train.tfrecord", "renamed.tfrecord"])
def test_the_journal_of_a_tfrecord(sets, name):
    data = sets / "faces" / "train.tfrecord"
    install_journal(True, data)
    data = data.rename(data.with_name(name))
    for _ in range(2):
        document, recovery = journalled(data)
        document.close()
        assert not recovery.sources_changed and recovery.history.unsaved_count == 6
    (journal,) = folders.data("journals").iterdir()
    with closing(sqlite3.connect(journal)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (VERSION,)
    with recovered(data) as document:
        assert shown(document) == exported(sets)
        marks = {tag: records.tolist() for tag, records in document.marks.items()}
        assert marks == {REVIEWED: [0, 1], "blurred": [4], DISMISSED + "box-outside": [2]}
        assert document.layout.title == "My faces"
        assert document.redo().records.tolist() == [0]
        assert first(document.snapshot.record(5), "remark") == b"saved"
        while document.undo():
            pass
        assert "remark" not in document.snapshot.record(5)


@pytest.mark.parametrize("since", ["nothing", "the cache was emptied", "a photo was added"])
def test_the_journal_of_an_imported_set(sets, since):
    coco = sets / "coco" / "instances.json"
    copy = folders.cache("imports", digest([coco])[:24], "records")
    copy.parent.mkdir(parents=True)
    shutil.copy(RELEASE / "imported-coco.tfrecord", copy)
    install_journal(False, copy)
    shift = int(since == "a photo was added")
    if shift:
        shutil.copy(coco.parent / "images" / "0.png", coco.parent / "images" / "new.png")
        content = json.loads(coco.read_text())
        content["images"].insert(0, content["images"][0] | {"id": 99, "file_name": "new.png"})
        coco.write_text(json.dumps(content))
    if since == "the cache was emptied":
        copy.unlink()
    document, recovery = journalled(coco)
    document.close()
    assert recovery.sources_changed == (since == "the cache was emptied")
    assert not copy.parent.exists()
    with recovered(coco) as document:
        assert document.snapshot.frame(1 + shift).annotation.boxes[0] == pytest.approx([4, 3, 12, 9])
        assert document.snapshot.dropped.tolist() == [2 + shift]
        assert document.tags["odd"].tolist() == [shift]


def test_the_edits_file(sets):
    with recovered(sets / "faces" / "train.tfrecord") as document:
        document.apply(read_edits(RELEASE / "edits.jsonl", document.snapshot))
        assert shown(document) == exported(sets)


def test_the_layout_skeleton_and_preset(sets):
    layout = find_layout("my-faces")
    with open_document([sets / "faces" / "train.tfrecord"], "my-faces") as document:
        assert document.layout.title == layout.title == "My faces"
        assert document.snapshot.frame(0).image.pixels().shape == (12, 12, 3)
    assert layout.boxes and layout.landmarks
    assert skeletons()["arrow"] == Skeleton("arrow", ("tip", "left", "right"), ((1, 0, 2),), ((1, 2),))
    assert load_preset("Train and val") == Plan(
        format="tfrecord",
        compression="gzip",
        where="label = 1",
        split={"train": 0.8, "val": 0.2},
        shuffle=True,
        seed=7,
        shards=2,
        drop_features=("remark",),
        remap_classes={"1": "2"},
        resize="24",
        manifest=True,
    )


def test_the_settings(sets):
    from curator.gui.state.settings import Settings

    settings = Settings()
    assert settings.get("theme", "") == "dark"
    assert settings.get("filters", {}) == {"Faces": "label = 1"}
    assert settings.get("thumbnail_side", 0) == 96
    assert settings.get("points_follow", True) is False
    assert settings.scheduler == "tcp://scheduler.example:8786"
    assert [(place["name"], place["record"]) for place in settings.places()] == [("train.tfrecord", 4)]


def test_the_note_of_an_interrupted_save(sets):
    (original,) = (RELEASE / "home" / "data" / "curator" / "saves").iterdir()
    note = json.loads(original.read_text().replace(f"{WRITTEN_IN}/sets", sets.as_posix()))
    note["moves"][1]["was"] = stamp(Path(note["moves"][1]["to"]))
    folders.data("saves").mkdir(parents=True)
    folders.data("saves", original.name).write_text(json.dumps(note))
    with recovered(sets / "half-saved") as document:
        assert [first(document.snapshot.record(number), "label") for number in range(4)] == [7] * 4
    assert not list(sets.glob(".curator-*")) and not list(folders.data("saves").iterdir())


def test_the_record_and_manifest_of_an_export(sets):
    (original,) = (RELEASE / "home" / "data" / "curator" / "exports").iterdir()
    out = sets / "exported" / "out"
    record = json.loads(original.read_text())
    record["files"] = {name: stamp(out.with_name(name)) for name in record["files"]}
    folders.data("exports").mkdir(parents=True)
    folders.data("exports", hashlib.sha256(bytes(out)).hexdigest()[:32] + ".json").write_text(
        json.dumps(record)
    )
    with recovered(out.parent) as document:
        assert len(document.snapshot) == 5
    with recovered(sets / "faces" / "train.tfrecord") as document:
        export(document.snapshot, out, Plan(shards=3, overwrite=True))
    assert sorted(path.name for path in out.parent.iterdir()) == [f"out-0000{n}-of-00003" for n in range(3)]
