"""Datasets that Hugging Face `datasets` writes, and reads back after a save or an export. All is local."""

import json

import pytest
import yaml

import curator
from curator.document import Edit
from curator.errors import CuratorError
from curator.layouts.label_maps import with_class_names
from curator.opening import open_document
from curator.save.in_place import save
from tests.support import tables
from tests.support.datasets import detection_record, write_examples
from tests.support.documents import tree

CARD = """\
---
license: mit  # Kept as it is.
configs:
- config_name: default
  data_files:
  - split: train
    path: data/train-*
  - split: test
    path: data/test-*
dataset_info:
  features:
  - name: image
    dtype: image
  - name: width
    dtype: int32
  - name: height
    dtype: int32
  - name: objects
    sequence:
    - name: id
      dtype: int32
    - name: bbox
      sequence: float32
      length: 4
    - name: category
      dtype:
        class_label:
          names:
            '0': chat
            '1': chien
            '2': oiseau
  splits:
  - name: train
    num_bytes: 50000
    num_examples: 8
  - name: test
    num_bytes: 20000
    num_examples: 3
  download_size: 70000
  dataset_size: 70000
---
# Animaux étiquetés
"""
MOVED = [10, 10, 30, 20]


@pytest.fixture
def datasets(monkeypatch, tmp_path):
    """The library, offline and with a cache of its own."""
    for name in ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "hf")
    datasets.disable_progress_bars()
    return datasets


@pytest.fixture
def repository(tmp_path):
    root = tmp_path / "pets"
    for name, first, count in [
        ("train-00000-of-00002", 0, 4),
        ("train-00001-of-00002", 4, 4),
        ("test-00000-of-00001", 8, 3),
    ]:
        tables.write(
            root / "data" / f"{name}.parquet", tables.detection_table(count, first), **tables.PLAIN_IMAGES
        )
    (root / "README.md").write_text(CARD, "utf-8")
    (root / "scripts").mkdir()
    return root


@pytest.fixture
def saved(datasets, tmp_path):
    def split(count, first):
        return datasets.Dataset(tables.detection_table(count, first))

    root = tmp_path / "saved"
    splits = datasets.DatasetDict(train=split(8, 0), holdout=split(3, 8))
    splits.save_to_disk(root, num_shards={"train": 2, "holdout": 1})
    return root


def move_box(path, number, corners=(10, 10, 40, 30)):
    with curator.open(path) as records:
        with records.edit(number) as editor:
            editor.move_box(0, corners)
        assert records.save() == []


def category_names(dataset):
    return dataset.features["objects"]["category"].feature.names


def test_a_repository_opens_in_its_card_s_order_with_its_card_s_names(repository):
    with open_document([repository]) as document:
        assert [path.name[:11] for path in document.dataset.paths] == [
            "train-00000",
            "train-00001",
            "test-00000-",
        ]
        assert document.layout.class_names == {0: "chat", 1: "chien", 2: "oiseau"}
    (repository / "README.md").unlink()
    with open_document([repository]) as document:
        assert len(document.dataset.paths) == 3
        assert document.layout.class_names == dict(enumerate(tables.NAMES))


def test_load_dataset_serves_each_save_and_not_its_cache(datasets, repository):
    def load():
        return datasets.load_dataset(str(repository))["train"]

    assert load()[0]["objects"]["bbox"][0] != MOVED
    untouched = (repository / "data/test-00000-of-00001.parquet").read_bytes()
    move_box(repository, 0)
    assert load()[0]["objects"]["bbox"][0] == MOVED
    move_box(repository, 0, (11, 10, 41, 30))
    assert load()[0]["objects"]["bbox"][0] == [11, 10, 30, 20]
    with curator.open(repository) as records:
        records.filter("record in (1, 5)").drop()
        records.save()
    assert [row["objects"]["id"][:1] for row in load()] == [[0], [20], [], [40], [60], []]
    assert (repository / "data/test-00000-of-00001.parquet").read_bytes() == untouched


@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_only_the_card_s_outdated_values_change(repository, line_end, encoding):
    (repository / "README.md").write_text(CARD, encoding, newline=line_end)
    shard = repository / "data/test-00000-of-00001.parquet"
    size = shard.stat().st_size
    with curator.open(shard) as records:
        records.filter("record = 0").drop()
        records.save()
    growth = shard.stat().st_size - size
    expected = CARD.replace("examples: 3", "examples: 2").replace("default\n", "default\n  version: 0.0.1\n")
    expected = expected.replace("70000", str(70000 + growth)).replace("20000", str(20000 + growth))
    assert (repository / "README.md").read_bytes() == expected.replace("\n", line_end).encode(encoding)


def rename_and_add_class(path):
    with open_document([path]) as document:
        document.dataset.index()
        names = {**document.layout.class_names, 1: "loup: gris", 3: "fox"}
        document.apply(Edit("Change classes", layout=with_class_names(document.layout, names)))
        save(document)


@pytest.mark.parametrize(
    "spelling",
    [
        None,
        "names: [chat, chien, oiseau]\n",
        "names:\n          - chat\n          - chien\n          - oiseau\n",
    ],
)
def test_class_names_are_saved_in_the_card_and_in_every_shard(datasets, repository, spelling):
    listed = CARD[CARD.index("names:") : CARD.index("  splits:")]
    (repository / "README.md").write_text(CARD.replace(listed, spelling or listed), "utf-8")
    rename_and_add_class(repository)
    expected = ["chat", "loup: gris", "oiseau", "fox"]
    assert category_names(datasets.load_dataset(str(repository))["test"]) == expected
    for shard in (repository / "data").iterdir():
        assert category_names(datasets.Dataset(tables.read(shard))) == expected


def test_a_class_that_has_no_name_is_warned_of(repository):
    with curator.open(repository) as records:
        with records.edit(0) as editor:
            editor.set_class([0], 7)
        (warning,) = records.save()
    assert "end at id 2, and a record now has 7" in warning


def test_a_saved_dataset_opens_by_its_lists_and_map_serves_the_new_boxes(datasets, saved):
    def first_boxes():
        train = datasets.load_from_disk(saved)["train"]
        return list(
            train.map(lambda objects: {"first": objects["bbox"][:1]}, input_columns="objects")["first"]
        )

    assert first_boxes()[4] != [MOVED]
    assert list((saved / "train").glob("cache-*.arrow"))
    holdout = tree(saved / "holdout")
    with open_document([saved]) as document:
        assert [path.parent.name for path in document.dataset.paths] == ["train", "train", "holdout"]
    move_box(saved, 4)
    assert first_boxes()[4] == [MOVED]
    assert tree(saved / "holdout") == holdout


def test_the_names_of_dataset_info_win_and_are_kept_true(datasets, saved):
    info = saved / "train" / "dataset_info.json"
    info.write_text(info.read_text().replace('"cat"', '"kitten"'))
    rename_and_add_class(saved / "train")
    assert category_names(datasets.load_from_disk(saved / "train")) == ["kitten", "loup: gris", "bird", "fox"]


def test_a_card_or_a_state_cannot_lead_out_of_its_folder(repository, tmp_path):
    outside = tables.write(tmp_path / "train-outside.parquet", tables.detection_table(1))
    (repository / "README.md").write_text(CARD.replace("data/train-*", "../train-*"), "utf-8")
    with open_document([repository]) as document:
        assert [path.name for path in document.dataset.paths] == ["test-00000-of-00001.parquet"]
    (repository / "scripts/state.json").write_text(json.dumps({"_data_files": [{"filename": str(outside)}]}))
    with pytest.raises(CuratorError, match="no name in its own folder"):
        open_document([repository / "scripts"])


def test_one_of_several_configurations_must_be_chosen(repository):
    configs = [{"config_name": name, "data_files": f"data/{name}-*"} for name in ("train", "test")]
    (repository / "README.md").write_text(f"---\n{yaml.dump({'configs': configs})}---\n")
    with pytest.raises(CuratorError, match="several configurations: train"):
        open_document([repository])


@pytest.mark.parametrize(("format_", "builder"), [("hf-parquet", "parquet"), ("hf-arrow", "arrow")])
def test_datasets_reads_an_export_whose_shards_hold_different_features(datasets, tmp_path, format_, builder):
    examples = [detection_record(seed) for seed in range(4)]
    examples[3] |= {"weather": ["rain", "wind"], "image/source_id": "d"}
    source = write_examples(tmp_path / "in" / "a.tfrecord", examples)
    with curator.open(source) as records:
        files = list(records.export(tmp_path / "out" / f"a.{builder}", format=format_, shards=2).files)
    loaded = datasets.load_dataset(builder, data_files=list(map(str, files)))["train"]
    assert category_names(loaded) == ["0", "cat", "dog"]
    assert loaded[0]["image"].size == (320, 240)
    assert loaded[0]["objects"]["bbox"] == [
        pytest.approx(box) for box in ([20, 20, 100, 120], [160, 40, 120, 160])
    ]
    assert [len(points) for points in loaded[0]["objects"]["keypoints"]] == [15, 15]
    assert list(loaded["weather"]) == [None, None, None, ["rain", "wind"]]
    with curator.open(source) as ours, curator.open(tmp_path / "out") as theirs:
        assert curator.diff(ours, theirs, annotations_only=True).same == 4
        theirs.export(tmp_path / "back.tfrecord", format="tfrecord")
    with open_document([tmp_path / "back.tfrecord"]) as document:
        assert document.snapshot.record(0)["image/filename"].values.tolist() == [b"0.jpg"]


def test_a_copy_has_the_card_s_names_after_remapping(datasets, repository, tmp_path):
    with curator.open(repository) as records:
        records.export(tmp_path / "copy.parquet", remap_classes={"chien": "loup"})
    copy = datasets.Dataset(tables.read(tmp_path / "copy.parquet"))
    assert [category_names(copy)[id_] for id_ in copy[0]["objects"]["category"]] == ["chat", "loup"]
