"""Adding photos and records, with TensorFlow and py-lmdb as judges of what is saved."""

import lmdb
import numpy as np
import pytest
from PIL import Image

from curator.adding import add_incoming, add_records
from curator.adding.clipboard import decode_records, encode_records
from curator.adding.creating import STARTING_LAYOUTS, starting_layout
from curator.audit import run_audit
from curator.containers.appended import following_keys
from curator.errors import CuratorError
from curator.export import Plan, export
from curator.filling import add_paths, new_document
from curator.jobs import SILENT
from curator.jobs.executors import Processes
from curator.messages.generated.caffe_bvlc_pb2 import Datum
from curator.opening import open_document
from curator.save.in_place import save
from tests.gui.saved import OBJECT, parsed, write_pets
from tests.support.datasets import (
    datum,
    detection_record,
    payloads,
    picture,
    write_examples,
    write_lmdb,
)
from tests.support.documents import drop, recovered, relabel, shown, write_shards


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    Image.fromarray(picture(64, 48, 11)).save(folder / "a.jpg")
    Image.fromarray(picture(50, 70, 12)).save(folder / "b.png")
    return folder


def test_photos_get_every_feature_and_are_checked_exported_and_saved(tmp_path, photos, tf):
    path = write_pets(tmp_path)
    before = payloads(path)
    with open_document([path]) as document:
        document.apply(add_paths(document.snapshot, [photos]).edit)
        findings = run_audit(document.snapshot).findings
        for check in ("feature-missing", "image-size-mismatch", "image-format-mismatch", "lists-misaligned"):
            assert not len(findings.records(check))
        for name, plan in (("copy", Plan()), ("shuffled", Plan(shuffle=True))):
            export(document.snapshot, tmp_path / name, plan, executor=Processes() if plan.shuffle else None)
            assert sorted(payloads(tmp_path / name)) == sorted(shown(document))
        save(document)
    records = parsed(tf, path)
    assert payloads(path)[:3] == before
    assert records[4].keys() == records[0].keys()
    assert tf.io.decode_image(records[4]["image/encoded"][0]).shape == (70, 50, 3)
    assert records[4][OBJECT + "bbox/xmin"] == []


def test_a_database_gets_raw_datums_of_its_size_under_following_keys(tmp_path, photos):
    path = tmp_path / "train_lmdb"
    write_lmdb(path, [datum(seed) for seed in range(3)])
    with open_document([path]) as document:
        addition = add_paths(document.snapshot, [photos])
        assert "32×24" in addition.losses[0] and "label" in addition.guesses[0]
        document.apply(addition.edit)
        save(document)
    with lmdb.open(str(path), readonly=True, lock=False) as database, database.begin() as transaction:
        entries = list(transaction.cursor())
    assert [key for key, _ in entries[2:]] == [b"00000002", b"00000003", b"00000004"]
    added = Datum.FromString(entries[4][1])
    planes = np.frombuffer(added.data, np.uint8).reshape(added.channels, added.height, added.width)
    expected = np.asarray(Image.open(photos / "b.png").resize((32, 24)))
    assert np.abs(planes[::-1].transpose(1, 2, 0).astype(int) - expected).mean() < 3


def test_class_ids_follow_names_and_like_records_keep_their_bytes(tmp_path):
    path = write_pets(tmp_path)
    foreign = {**detection_record(5), OBJECT + "class/text": ["dog", "fox"], OBJECT + "class/label": [1, 2]}
    other = write_examples(tmp_path / "other" / "other.tfrecord", [foreign])
    with open_document([path]) as document, open_document([other]) as theirs:
        copied = encode_records(theirs.snapshot, np.array([0]), SILENT)
        addition = add_incoming(document.snapshot, lambda progress: decode_records(copied, progress))
        assert not addition.losses and "“fox” is a new class" in addition.guesses[0]
        document.apply(addition.edit)
        annotation = document.snapshot.frame(3).annotation
        assert (annotation.classes, annotation.names) == ((2, 3), ("dog", "fox"))
        assert np.allclose(
            annotation.points, theirs.snapshot.frame(0).annotation.points, atol=1e-3, equal_nan=True
        )
        document.apply(add_records(document.snapshot, document.snapshot, [1]).edit)
        assert document.snapshot.payload(4) == payloads(path)[1]
        with pytest.raises(CuratorError, match="cannot be read"):
            add_incoming(document.snapshot, lambda progress: decode_records(copied[:-9], progress))


@pytest.mark.parametrize("name", STARTING_LAYOUTS)
def test_a_new_dataset_takes_photos_and_records(tmp_path, photos, name):
    layout = starting_layout(name, [] if name == "mtcnn" else ["dog", "cat"], None)
    pets = write_pets(tmp_path)
    path = tmp_path / "new" / "train"
    with new_document(path, layout) as document:
        for added in (photos, pets):
            document.apply(add_paths(document.snapshot, [added]).edit)
        export(document.snapshot, tmp_path / "copy", Plan())
        assert payloads(tmp_path / "copy") == shown(document)
        save(document)
    with open_document([path]) as document:
        document.confirm_layout()
        assert (len(document.snapshot), document.layout.name) == (5, name)
        frame = document.snapshot.frame(2)
        assert frame.image.pixels().shape == ((48, 48, 3) if name == "mtcnn" else (240, 320, 3))
        if layout.has_box_classes:
            assert sorted(frame.annotation.classes) == [1, 2]
    with pytest.raises(CuratorError, match="exists already"):
        new_document(path, layout)


def test_removing_a_source_keeps_the_other_edits_and_their_undo_through_a_crash(tmp_path):
    folder = tmp_path / "data"
    write_shards(folder)
    paths = sorted(folder.iterdir())
    original = [payloads(path) for path in paths]
    with recovered(folder) as document:
        document.apply(relabel([1, 9], 7))
        save(document)
        document.apply(drop([2]))
        document.apply(add_records(document.snapshot, document.snapshot, [5]).edit)
        expected = shown(document)[3:]
        document.remove_source(0)
        assert shown(document) == expected
    with open_document(paths[1:]) as document:
        document.restore(document.start_journal())
        assert shown(document) == expected
        assert document.undo() and document.undo() and not document.undo()
        assert shown(document) == original[1] + original[2]
    assert len(payloads(paths[0])) == 4


@pytest.mark.parametrize("last", [b"00000007", b"00000007_x.jpg", b"99", b"img-0009.png", b"size", b"7\xff"])
def test_new_keys_sort_after_the_last(last):
    keys = [last, *following_keys(last, ["z.jpg", "a.jpg", ""])]
    assert keys == sorted(set(keys))
