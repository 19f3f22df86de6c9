"""Exports to and from HDF5. h5py is the judge."""

import numpy as np
import pytest

import curator
from curator.errors import CuratorError, Remedy
from curator.layouts.image import pixels
from tests.support.arrays import OFFSETS, crop_arrays, read_arrays, write_arrays
from tests.support.datasets import datum, detection_record, mtcnn_record, picture, write_examples, write_lmdb


def converted(path, out, format_="hdf5", **options):
    with curator.open(path) as records:
        records.export(out, format=format_, **options)
    return out


def seen(path):
    with curator.open(path) as records:
        return [
            (item.image.tolist(), item.label, item.annotation.boxes.tolist(), item.annotation.points.tolist())
            for item in records
        ]


@pytest.mark.parametrize("compression", ["none", "gzip"])
def test_datums_become_caffes_arrays_with_a_list_for_each_split(tmp_path, compression):
    source = write_lmdb(tmp_path / "db", [datum(number) for number in range(8)])
    converted(source, tmp_path / "set.h5", split={"train": 1, "val": 1}, shards=2, compression=compression)
    labels = []
    for split in ("train", "val"):
        for name in (tmp_path / f"list_set-{split}.txt").read_text().split():
            arrays = read_arrays(tmp_path / name)
            labels += arrays["label"].tolist()
            wanted = [picture(32, 24, label)[..., ::-1].transpose(2, 0, 1) for label in arrays["label"]]
            np.testing.assert_array_equal(arrays["data"], wanted, strict=True)
    assert sorted(labels) == list(range(8))


def test_mtcnn_crops_go_to_arrays_and_back_without_loss(tmp_path):
    source = write_examples(tmp_path / "crops.tfrecord", [mtcnn_record(seed, 12) for seed in range(4)])
    there = converted(source, tmp_path / "crops.h5")
    assert read_arrays(there)["roi"][0].tolist() == OFFSETS
    back = converted(there, tmp_path / "back.tfrecord", "tfrecord")
    assert seen(source) == seen(there) == seen(back)


@pytest.mark.parametrize("format_", ["tfrecord", "webdataset"])
def test_scaled_crops_become_bytes_only_if_the_loss_is_allowed(tmp_path, format_):
    source = write_arrays(tmp_path / "crops.h5", crop_arrays(4))
    with pytest.raises(CuratorError, match="scale and precision of pixels"):
        converted(source, tmp_path / "out", format_)
    out = converted(source, tmp_path / "out", format_, allow_loss=True)
    assert [each[0] for each in seen(out)] == [each[0] for each in seen(source)]


def test_any_number_of_objects_fits(tmp_path):
    boxes = [(), ((2, 2, 12, 14), (16, 4, 28, 20)), ((1, 1, 9, 9),)]
    records = [detection_record(seed, each, (32, 24)) for seed, each in enumerate(boxes)]
    source = write_examples(tmp_path / "photos.tfrecord", records)
    out = converted(source, tmp_path / "out" / "photos.h5")
    assert [len(each) for each in read_arrays(out, "objects")["xmin"]] == [0, 2, 1]
    assert [each[:3] for each in seen(out)] == [each[:3] for each in seen(source)]
    assert seen(out)[1][3] == seen(source)[1][3]
    with curator.open(out) as records:
        assert records[1].annotation.names == ("cat", "dog")
        with records.edit(0) as editor:
            editor.add_box([4, 6, 16, 18], 2)
        records.save()
    assert read_arrays(out, "objects")["xmin"][0].tolist() == [0.125]


def test_images_of_several_sizes_must_be_resized(tmp_path):
    source = write_lmdb(tmp_path / "db", [datum(0, size=(8, 6)), datum(1, size=(6, 8))])
    with pytest.raises(CuratorError, match="one size") as refusal:
        converted(source, tmp_path / "out" / "set.h5")
    assert refusal.value.remedy is Remedy.RESIZE
    out = converted(source, tmp_path / "out" / "set.h5", resize="4x5")
    assert read_arrays(out)["data"].shape == (2, 3, 5, 4)


@pytest.mark.parametrize(("depths", "wanted"), [((1, 3), 3), ((1, 1), 1)])
def test_grey_images_get_three_channels_only_among_coloured_ones(tmp_path, depths, wanted):
    images = [picture(8, 6, seed)[..., :depth] for seed, depth in enumerate(depths)]
    records = [{"image/encoded": pixels.encode(image), "image/class/label": 1} for image in images]
    data = read_arrays(converted(write_examples(tmp_path / "in", records), tmp_path / "set.h5"))["data"]
    np.testing.assert_array_equal(data[0], [images[0][..., 0]] * wanted, strict=True)


def test_a_feature_that_would_be_both_array_and_group_is_a_named_loss(tmp_path):
    record = {"image/encoded": pixels.encode(picture(8, 6)), "image/class/label": 1, "pose": 2, "pose/yaw": 3}
    source = write_examples(tmp_path / "in", [record])
    with pytest.raises(CuratorError, match="pose/yaw"):
        converted(source, tmp_path / "set.h5")
    assert read_arrays(converted(source, tmp_path / "set.h5", allow_loss=True))["pose"].tolist() == [2]


def test_arrays_are_resized_and_mirrored_in_their_own_type(tmp_path):
    source = write_arrays(tmp_path / "crops.h5", crop_arrays(4), compression="gzip")
    data = read_arrays(converted(source, tmp_path / "out.h5", resize="24x24", mirror=True))["data"]
    assert (data.shape, data.dtype) == ((8, 3, 24, 24), np.float32)
    np.testing.assert_array_equal(data[1], data[0, ..., ::-1])


@pytest.mark.parametrize("name", ["set", "set.h5"])
def test_the_list_of_exported_shards_opens_them(tmp_path, name):
    source = write_lmdb(tmp_path / "db", [datum(number) for number in range(4)])
    converted(source, tmp_path / name, shards=2)
    assert seen(tmp_path / "list_set.txt") == seen(source)
