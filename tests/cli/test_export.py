import dataclasses
import json
import re
import shlex
from pathlib import Path

import pytest

from curator import schema
from curator.export import Plan, presets
from curator.export.formats import FORMATS
from tests.support.datasets import datum, detection_record, write_examples, write_lmdb
from tests.support.documents import tree

PLANS = {
    "--split 'train=75%, val=25%' --stratify --group-duplicates --group-by image/filename": Plan(
        split={"train": 0.75, "val": 0.25}, stratify=True, group_duplicates=True, group_by="image/filename"
    ),
    "--where 'record < 3' --sample 0.9 --per-class 2 --balance --shuffle --seed 7 --shards 2": Plan(
        where="record < 3", sample=0.9, per_class=2, balance=True, shuffle=True, seed=7, shards=2
    ),
    "--shard-size 1.5MB --compression gzip --skip-damaged": Plan(
        shard_size=1_500_000, compression="gzip", skip_damaged=True
    ),
    "--shard-size '2 KiB' --index-files --write-label-map": Plan(
        shard_size=2048, index_files=True, write_label_map=True
    ),
    r"--keep-features image/* --drop-features '*/track, */text' --rename-features 'image/format=a\,b'": Plan(
        keep_features=("image/*",),
        drop_features=("*/track", "*/text"),
        rename_features={"image/format": "a,b"},
    ),
    "--remap-classes dog=cat --mirror --reencode jpeg --quality 80": Plan(
        remap_classes={"dog": "cat"}, mirror=True, reencode="jpeg", quality=80
    ),
    "--format lmdb --crop-objects --resize 8x8 --datums raw --dialect tutorial --allow-loss": Plan(
        format="lmdb", crop_objects=True, resize="8x8", datums="raw", dialect="tutorial", allow_loss=True
    ),
    "--mtcnn-crops all --mtcnn-ratios negative=2,part=1": Plan(
        mtcnn_crops="all", mtcnn_ratios={"negative": 2, "part": 1}
    ),
    "--embeddings vector --diverse 3 --group-scenes 0.9 --split a=1,b=1": Plan(
        diverse=3, group_scenes=0.9, split={"a": 1, "b": 1}
    ),
    "--no-keep-splits --renumber-classes": Plan(keep_splits=False, renumber_classes=True),
    "--polygons-to-masks": Plan(polygons_to_masks=True),
    "--mtcnn-crops 12 --to-layout mtcnn": Plan(mtcnn_crops=12, to_layout="mtcnn"),
}
TRIANGLE = {
    "image/object/polygon/x": [0.1, 0.5, 0.5],
    "image/object/polygon/y": [0.1, 0.1, 0.5],
    "image/object/polygon/part": [0, 0, 0],
    "image/object/polygon/length": [3, 0],
}
"""For the first of a record's two objects."""


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    """In the working folder: `train`; `spoilt`, whose first image is no image; and `table`, with none."""
    monkeypatch.chdir(tmp_path)
    records = [detection_record(seed) | {"vector": [1.0, float(seed)]} for seed in range(4)]
    write_examples(tmp_path / "train", records)
    write_examples(tmp_path / "spoilt", [records[0] | {"image/encoded": b"\xff\xd8\xff"}, *records[1:]])
    write_examples(tmp_path / "table", [{"price": 1.5}])


def plan_in_manifest():
    stated = json.loads(Path("out/manifest_set.json").read_text())["plan"]
    return dataclasses.replace(schema.from_plain(Plan, stated), manifest=False)


@pytest.mark.parametrize("options", PLANS)
def test_options_make_the_plan(curator, tmp_path, options):
    if PLANS[options].polygons_to_masks:
        write_examples(tmp_path / "train", [detection_record(0) | TRIANGLE])
    curator("export", "train", "-o", "out/set", "--manifest", *shlex.split(options))
    assert plan_in_manifest() == PLANS[options]


def test_every_field_of_a_plan_is_tried():
    tried = {name for plan in PLANS.values() for name in schema.to_plain(plan)}
    assert {field.name for field in dataclasses.fields(Plan)} - tried == {"manifest", "overwrite"}


@pytest.mark.parametrize(
    ("saved", "options", "expected"),
    [
        (Plan(shuffle=True, seed=3), "--no-shuffle", Plan(seed=3)),
        (Plan(shard_size=1000), "--shards 2", Plan(shards=2)),
        (Plan(shards=2), "--shard-size 1MB", Plan(shard_size=1_000_000)),
    ],
)
def test_options_override_a_preset(curator, saved, options, expected):
    presets.save_preset("daily", saved)
    curator("export", "train", "-o", "out/set", "--manifest", "--preset", "daily", *options.split())
    assert plan_in_manifest() == expected


def test_a_dry_run_names_the_files_and_writes_nothing(curator, tmp_path):
    command, before = ("export", "train", "-o", "out", "--shards", 2), tree(tmp_path)
    foretold = curator(*command, "--dry-run")
    assert tree(tmp_path) == before
    assert foretold.startswith(curator(*command))


@pytest.mark.parametrize("options", ["--format mean --skip-damaged", "--format coco", "--format folders"])
def test_an_image_that_is_left_out_is_not_counted(curator, options):
    command = ("export", "spoilt", "-o", "out", *options.split())
    curator(*command, "--dry-run")
    lines = curator(*command).splitlines()
    assert lines[0] == "out: 3 records"
    assert "Left out 1 record whose image cannot be read." in lines


def test_an_entry_that_is_no_datum_is_not_counted(curator, tmp_path):
    write_lmdb(tmp_path / "db", [datum(0), datum(1), datum(2), b"\xff" * 9])
    assert curator("export", "db", "-o", "out", "--format", "csv").startswith("out: 3 records")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train --split train", "--split: “train” should be NAME=VALUE"),
        ("train --split train=most", "--split: “most” is not a number"),
        ("train --split a=1,a=2", "“a” is given twice"),
        ("train --shard-size big", "--shard-size: “big” is no size"),
        ("train --shards 2 --shard-size 1MB", "not both"),
        ("train --resize 0x5", "“0x5” is no size"),
        ("train --preset absent", "“absent” is no preset"),
        ("train --preset typo.toml", "typo.toml: “cocoa” is no format"),
        ("spoilt --format mean", "--skip-damaged"),
        ("table --format coco --dry-run", "No image was found"),
    ],
)
def test_a_refusal_names_the_cause(curator, arguments, cause):
    Path("typo.toml").write_text('format = "cocoa"')
    assert cause in curator("export", *arguments.split(), "-o", "out", status=2)


def test_the_help_lists_every_format(curator):
    text = re.sub(r"-\n +", "-", curator("export", "--help"))  # A line can break at a hyphen.
    words = text.replace(",", " ").replace(".", " ").split()
    assert set(FORMATS) <= set(words)
