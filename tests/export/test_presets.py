import dataclasses

import pytest

from curator import folders
from curator.errors import CuratorError
from curator.export import Plan, presets
from tests.cli.conftest import curator  # noqa: F401
from tests.support.datasets import detection_record, payloads, write_examples
from tests.support.documents import tree
from tests.support.systems import split_command

# ruff: noqa: F811

OPTIONS = {
    "where": "\"image/filename\" != '3.jpg'",
    "split": {"val": 0.25, "train": 0.75},
    "stratify": True,
    "shuffle": True,
    "seed": -7,
    "shards": 2,
    "compression": "zlib",
    "drop_features": ("image/key/*", "image/object/track"),
    "rename_features": {"image/filename": "name, with = and \\"},
    "remap_classes": {"dog": "hot dog"},
    "resize": "40x30",
    "quality": 80,
    "manifest": True,
}


@pytest.fixture
def source(tmp_path):
    return write_examples(tmp_path / "my data" / "it's", map(detection_record, range(9)))


def test_presets_are_saved_loaded_and_deleted():
    plans = {"../odd: name?": Plan(**OPTIONS), "plain": Plan()}
    for name, plan in plans.items():
        presets.save_preset(name, plan)
    folders.config("presets", "newer.toml").write_text("version = 2")
    assert presets.load_presets() == plans
    with pytest.raises(CuratorError, match="format version 2"):
        presets.load_preset("newer")
    presets.delete_preset("../odd: name?")
    assert list(presets.load_presets()) == ["plain"]


def test_the_command_line_and_the_preset_give_the_plans_bytes(tmp_path, source, exported, curator):
    exported(source, tmp_path / "plan" / "set", **OPTIONS)
    curator(*split_command(presets.command_line([source], tmp_path / "line" / "set", Plan(**OPTIONS)))[1:])
    presets.save_preset("daily", Plan(**OPTIONS | {"seed": 1, "mirror": True}))
    curator(
        "export", source, "-o", tmp_path / "preset" / "set", "--preset", "daily", "--seed", -7, "--no-mirror"
    )
    assert tree(tmp_path / "plan") == tree(tmp_path / "line") == tree(tmp_path / "preset")


def test_every_field_of_a_plan_is_an_option(curator):
    words = curator("export", "--help").split()
    assert {"--" + field.name.replace("_", "-") for field in dataclasses.fields(Plan)} <= set(words)


def test_a_dry_run_tells_and_writes_nothing(tmp_path, source, curator):
    before = tree(tmp_path)
    printed = curator("export", source, "-o", tmp_path / "db", "--format", "lmdb", "--shards", 2, "--dry-run")
    assert "db-00001-of-00002: 5 records" in printed and "Would lose: Boxes (9 records)" in printed
    assert tree(tmp_path) == before


def test_duplicates_stay_in_one_split(tmp_path, curator):
    source = write_examples(tmp_path / "in", [detection_record(seed % 8) for seed in range(24)])
    curator("export", source, "-o", tmp_path / "set", "--split", "a=50%,b=50%", "--group-duplicates")
    one, other = (set(payloads(path)) for path in tmp_path.glob("set-*"))
    assert len(one) == len(other) == 4 and not one & other


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [("--split", "0.8", "NAME=VALUE"), ("--shard-size", "big", "no size"), ("--preset", "none", "no preset")],
)
def test_an_option_that_cannot_be_read_is_refused(tmp_path, source, curator, option, value, cause):
    assert cause in curator("export", source, "-o", tmp_path / "set", option, value, status=2)
