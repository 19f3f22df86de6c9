import itertools

import pytest

from curator.errors import Cancelled, CuratorError, Remedy
from curator.export import Plan, export, preview
from curator.jobs import Progress
from curator.jobs.executors import Inline
from curator.opening import open_document
from tests.support.datasets import datum, detection_record, write_examples, write_lmdb
from tests.support.documents import tree
from tests.support.refusals import refused_with


@pytest.fixture
def source(tmp_path):
    return write_examples(tmp_path / "data" / "in", map(detection_record, range(6)))


@pytest.mark.parametrize("kind", ["tfrecord", "lmdb"])
def test_overwriting_removes_the_earlier_export_and_nothing_else(tmp_path, source, exported, kind):
    source = write_lmdb(tmp_path / "db", map(datum, range(6))) if kind == "lmdb" else source
    out = tmp_path / "out" / "set"
    old = exported(source, out, split={"a": 1, "b": 1}, shards=2, manifest=True, index_files=kind != "lmdb")
    others = {"set-notes.txt", "set-extra-00000-of-00001"}
    for name in others:
        out.with_name(name).write_text("mine")
    with open_document([source]) as document:
        assert preview(document.snapshot, out, Plan(shards=3)).overwrites == tuple(old.files)
    with refused_with(Remedy.OVERWRITE):
        exported(source, out, shards=3)
    new = exported(source, out, shards=3, overwrite=True)
    assert {path.name for path in out.parent.iterdir()} == others | {path.name for path in new.files}


def test_a_shard_that_is_not_as_an_export_left_it_is_neither_removed_nor_mixed_in(tmp_path, source, exported):
    out = tmp_path / "out" / "set"
    next(iter(exported(source, out, shards=3).files)).write_bytes(b"")
    before = tree(tmp_path)
    with pytest.raises(CuratorError, match="set-00000-of-00003 would pass for one of the new shards"):
        exported(source, out, shards=2, overwrite=True)
    assert tree(tmp_path) == before


def test_shards_can_be_merged_beside_themselves(tmp_path, source, exported):
    out = tmp_path / "out" / "set"
    shards = exported(source, out, shards=2).files
    exported(tmp_path / "out" / "set-*", out, overwrite=True)
    assert out.read_bytes() == source.read_bytes() and all(path.exists() for path in shards)


def test_overwriting_a_folder_keeps_what_the_user_put_there(tmp_path, source, exported):
    exported(source, tmp_path / "set", format="voc", split={"a": 1, "b": 1})
    (tmp_path / "set" / "notes.txt").write_text("mine")
    exported(source, tmp_path / "set", format="yolo", where="record < 2", overwrite=True)
    exported(source, tmp_path / "fresh", format="yolo", where="record < 2")
    assert tree(tmp_path / "set") == tree(tmp_path / "fresh") | {"notes.txt": b"mine"}


@pytest.mark.parametrize("options", [{"shards": 2}, {"shuffle": True, "manifest": True}, {"format": "coco"}])
def test_cancelling_at_any_moment_leaves_things_as_they_were(tmp_path, source, exported, options):
    out, plan = tmp_path / "out" / "set", Plan(overwrite=True, **options)
    exported(source, out, shards=3)
    before = tree(tmp_path)
    with open_document([source]) as document:
        for moment in itertools.count():
            checks = itertools.count()
            progress = Progress(cancelled=lambda checks=checks, moment=moment: next(checks) >= moment)
            try:
                export(document.snapshot, out, plan, progress, executor=Inline())
                break
            except Cancelled:
                assert tree(tmp_path) == before
    assert moment > 5 and not list(tmp_path.rglob("*-of-00003"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"format": "netcdf"}, "The formats are"),
        ({"shards": 0}, "number of shards"),
        ({"shards": 2, "shard_size": 9}, "not both"),
        ({"split": {"../up": 1}}, "cannot name a split"),
        ({"split": {"a": float("nan")}}, "more than 0"),
        ({"stratify": True}, "needs a split"),
        ({"split": {"a": 1}, "group_by": "typo"}, "has the feature “typo”"),
        ({"split": {"a": 1}, "group_duplicates": True}, "duplicate search"),
        ({"resize": "64*64"}, "is no size"),
        ({"mtcnn_crops": 13}, "12, 24 or 48"),
        ({"mtcnn_crops": 12, "resize": "9"}, "their own size"),
        ({"format": "coco", "shards": 2}, "cannot be sharded"),
        ({"format": "coco", "compression": "gzip"}, "Only TFRecord"),
        ({"format": "voc", "keep_features": ("image/width",)}, "needs the image"),
        ({"format": "npy"}, "Only a blob"),
        ({"compression": "gzip", "index_files": True}, "not compressed"),
        ({"datums": "raw"}, "Only Datums"),
        ({"dialect": "tutorial"}, "Only a plain Datum"),
        ({"keep_features": ("typo",)}, "“typo” to keep"),
        ({"rename_features": {"image/width": "image/height"}}, "would overwrite"),
    ],
)
def test_nonsense_is_refused_and_leaves_nothing(tmp_path, source, exported, options, cause):
    before = tree(tmp_path)
    with pytest.raises(CuratorError, match=cause):
        exported(source, **options)
    assert tree(tmp_path) == before
