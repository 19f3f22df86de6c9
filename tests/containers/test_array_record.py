"""ArrayRecord files, with their own library and TensorFlow Datasets as judges."""

import json
from contextlib import closing
from threading import Semaphore

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import curator
from curator.containers import SourceChanged, open_source
from curator.dataset import Dataset
from curator.errors import CuratorError
from curator.messages import encode_example
from tests.support.datasets import datum, features, picture, write_lmdb
from tests.support.sources import flip, survey

library = pytest.importorskip("array_record.python.array_record_module", reason="It is not made for Windows")
OPTIONS = ["group_size:1", "group_size:4,brotli:2", "group_size:3,uncompressed", "group_size:4,transpose", ""]
PAYLOADS = [encode_example(features({"label": number, "note": f"<{number}>" * 9})) for number in range(10)]


def write(path, payloads=PAYLOADS, options="group_size:1"):
    with closing(library.ArrayRecordWriter(str(path), options)) as writer:
        for payload in payloads:
            writer.write(payload)
    return path


def read(path):
    with closing(library.ArrayRecordReader(str(path))) as reader:
        return reader.read_all(), reader.writer_options_string()


@settings(max_examples=20)
@given(st.lists(st.binary(max_size=40) | st.just(bytes(70_000)), max_size=9), st.sampled_from(OPTIONS))
def test_what_the_library_writes_is_read(tmp_path_factory, payloads, options):
    assert survey(write(tmp_path_factory.mktemp("set") / "données", payloads, options)) == (payloads, [])


@pytest.mark.parametrize("options", OPTIONS)
def test_a_save_keeps_the_options_and_the_other_records(tmp_path, options):
    path = write(tmp_path / "train.array_record", options=options)
    _, stated = read(path)
    with curator.open(path) as records:
        records.take([2]).set("label", [99])
        records.take([0]).drop()
        records.save()
    payloads, now_stated = read(path)
    assert now_stated == stated
    assert payloads == [
        PAYLOADS[1],
        encode_example(features({"label": 99, "note": "<2>" * 9})),
        *PAYLOADS[3:],
    ]


def test_a_bad_chunk_costs_only_its_records(tmp_path):
    path = write(tmp_path / "train.array_record", options="group_size:3,uncompressed")
    flip(path, path.read_bytes().index(b"<4>"))
    found, damage = survey(path)
    assert (found, len(damage)) == (PAYLOADS[:3] + PAYLOADS[6:], 1)
    with curator.open(path) as records:
        records.export(tmp_path / "mended", skip_damaged=True)
    assert read(tmp_path / "mended")[0] == found


def test_a_file_without_its_index_is_refused_by_name(tmp_path):
    path = write(tmp_path / "train.array_record")
    path.write_bytes(path.read_bytes()[:600])
    with pytest.raises(CuratorError, match=r"index of .*train\.array_record\. It is cut short"):
        curator.open(tmp_path)


def test_a_replaced_file_never_gives_its_records_for_the_old_ones(tmp_path):
    path = write(tmp_path / "train.array_record")
    with closing(open_source(path)) as source:
        write(tmp_path / "new", PAYLOADS[::-1]).replace(path)
        with pytest.raises(SourceChanged):
            source.read(0)


def test_many_shards_do_not_each_hold_a_reader_open(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "curator.containers.array_record.source.ArrayRecordSource._kept_readers", Semaphore(2)
    )
    for shard in range(12):
        write(tmp_path / f"train.array_record-{shard:05d}-of-00012", PAYLOADS[:1])
    before = psutil.Process().num_fds()
    with Dataset.open([tmp_path]) as dataset:
        dataset.index()
        assert [dataset.payload(number) for number in range(12)] == PAYLOADS[:1] * 12
        assert psutil.Process().num_fds() <= before + 12 + 2


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    path = write(tmp_path / "train.array_record")
    monkeypatch.setattr("curator.extras.find_spec", lambda name: None)
    with pytest.raises(CuratorError, match="needs the extra “array-record”"):
        curator.open(path)


def test_datums_are_exported_as_examples_with_one_to_a_chunk(tmp_path, tf):
    with curator.open(write_lmdb(tmp_path / "db", [datum(3), datum(4)])) as records:
        records.export(tmp_path / "out.array_record", format="array_record")
    payloads, options = read(tmp_path / "out.array_record")
    example = tf.train.Example.FromString(payloads[1]).features.feature
    image = tf.io.decode_png(example["image/encoded"].bytes_list.value[0])
    np.testing.assert_array_equal(image, picture(32, 24, 4))
    assert options.startswith("group_size:1,")


def test_tensorflow_datasets_reads_a_save_and_a_copy_keeps_the_class_names(tmp_path, tf):
    import tensorflow_datasets as tfds

    described = tfds.features.FeaturesDict(
        {"image": tfds.features.Image(), "label": tfds.features.ClassLabel(names=["cat", "dog"])}
    )
    payloads = [described.serialize_example({"image": picture(8, 8, at), "label": at % 2}) for at in range(4)]
    folder = tmp_path / "pets" / "1.0.0"
    folder.mkdir(parents=True)
    path = write(folder / "pets-train.array_record-00000-of-00001", payloads)
    described.save_config(folder)
    split = {"name": "train", "shardLengths": ["4"], "numBytes": str(sum(map(len, payloads)))}
    info = {"name": "pets", "version": "1.0.0", "fileFormat": "array_record", "splits": [split]}
    (folder / "dataset_info.json").write_text(json.dumps(info))
    with curator.open(folder) as records:
        records.take([0]).relabel(1)
        records.take([3]).drop()
        assert records.save() == []
        records.export(tmp_path / "copy" / "pets.array_record")
    builder = tfds.builder_from_directory(folder)
    assert [each["label"] for each in builder.as_data_source("train")] == [1, 1, 0]
    assert builder.info.splits["train"].num_bytes == sum(map(len, read(path)[0]))
    with curator.open(tmp_path / "copy") as records:
        assert records[0].annotation.label_name == "dog"
