import os
from dataclasses import replace

import numpy as np
import pytest

from curator import folders
from curator.errors import CuratorError
from curator.layouts import Frame, Layout, store
from curator.layouts.image import pixels
from curator.layouts.label_maps import with_class_names
from tests.support.datasets import detection_record, features, picture
from tests.support.layouts import detected

POSE = """
name = "pose"
[image]
feature = "img_raw"
height = 16
width = 32
channel_order = "BGR"
[landmarks]
features = ["label"]
packing = "float32"
order = "xyv"
two_states = true
single = true
"""
EXTERNAL = """
name = "external"
[image]
feature = "train/frame"
encoding = "path"
[boxes]
features = ["train/a", "train/b", "train/c", "train/d"]
convention = "xywh"
units = "pixels"
single = true
"""


def frame_with(tmp_path, toml, record):
    (tmp_path / "layout.toml").write_text(toml)
    return Frame(detected([record], tmp_path, tmp_path / "layout.toml"), features(record))


@pytest.mark.parametrize(
    "layout", [*store.built_in().values(), detected([detection_record()])], ids=lambda x: x.name
)
def test_a_layout_survives_its_file(tmp_path, layout):
    store.write_layout(tmp_path / "layout.toml", layout)
    assert store.read_layout(tmp_path / "layout.toml") == layout


def test_a_file_says_what_the_records_cannot(tmp_path):
    points = np.float32([[0.25, 0.5, 1], [0.5, 0.25, 1]])
    frame = frame_with(
        tmp_path, POSE, {"img_raw": picture(32, 16)[..., ::-1].tobytes(), "label": points.tobytes()}
    )
    assert np.array_equal(frame.image.pixels(), picture(32, 16))
    assert frame.annotation.points.tolist() == [[[8, 8], [16, 4]]]


def test_a_file_for_images_kept_outside(tmp_path):
    (tmp_path / "1.png").write_bytes(pixels.encode(picture(32, 16)))
    record = {"train/frame": "/far/away/1.png", "train/a": 1, "train/b": 2, "train/c": 10, "train/d": 10}
    annotation = frame_with(tmp_path, EXTERNAL, record).annotation
    assert (annotation.size, annotation.boxes.tolist()) == ((32, 16), [[1, 2, 11, 12]])


def test_a_saved_layout_is_found_again_by_features_and_by_name():
    record = detection_record()
    saved = store.save(replace(detected([record]), matches=tuple(record), landmarks=None), "My Pets!")
    assert detected([record]) == saved == store.find_layout("my-pets")
    assert detected([record | {"more": 1}]).name == "object-detection"


def test_a_saved_layouts_class_names_give_way_to_another_datasets_own(tmp_path):
    record = detection_record()
    layout = replace(detected([record]), matches=tuple(record))
    store.save(with_class_names(layout, {1: "cat", 2: "dog", 3: "owl"}), "Pets")
    assert detected([record]).class_names == {1: "cat", 2: "dog", 3: "owl"}
    traffic = record | {"image/object/class/text": ["car", "bus"]}
    assert detected([traffic]).class_names == {1: "car", 2: "bus"}
    (tmp_path / "labels.txt").write_text("1:car\n2:bus\n3:van")
    assert detected([traffic], tmp_path).class_names == {1: "car", 2: "bus", 3: "van"}


def test_a_saved_layout_without_a_root_seeks_images_beside_the_data(tmp_path):
    (tmp_path / "layout.toml").write_text(EXTERNAL)
    store.save(replace(store.read_layout(tmp_path / "layout.toml"), matches=("train/frame",)), "Outside")
    assert detected([{"train/frame": "1.png"}], tmp_path).image.root == str(tmp_path)


def test_of_the_saved_files_the_newest_wins_and_a_broken_link_is_skipped():
    for age, title in enumerate(["old", "new"]):
        store.write_layout(path := folders.config("layouts", f"{title}.toml"), Layout("mine", title))
        os.utime(path, (age, age))
    folders.config("layouts", "link.toml").symlink_to("gone")
    assert store.saved() == {"mine": Layout("mine", "new")}


def test_a_layout_that_is_unknown_or_does_not_fit_is_refused():
    with pytest.raises(CuratorError, match="neither a file nor a layout"):
        detected([detection_record()], wanted="nonsense")
    with pytest.raises(CuratorError, match="have no “image/roi”"):
        detected([detection_record()], wanted="mtcnn")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("[image", "not valid TOML"),
        ("[image]\nheigth = 3", "Did you mean “height”"),
        ("[image]\nheight = 0", "must be positive"),
        ("[image]\nheight = 99999999999999999999", "under 16 million"),
        ("[landmarks]\nfeatures = ['a']\ncount = 99999999999", "under 16 million"),
        ("[image]\nlevels = [1, 0]", "lower and a higher"),
        ("[image]\nencoding = 'pickle'", "must be one of"),
        ("[boxes]\nunits = 'pixels'", "“boxes.features” is missing"),
        ("[boxes]\nfeatures = 'box'", "must be a list"),
        ("[boxes]\nfeatures = ['a', 'b']", "one feature or four"),
        ("[landmarks]\nfeatures = ['a', 'b', 'c']", "pairs"),
        ("[label]\nnames = { one = 'cat' }", "whole numbers"),
        ("version = 9", "format version 9"),
    ],
)
def test_a_bad_file_is_refused_with_the_setting(tmp_path, lines, cause):
    (tmp_path / "bad.toml").write_text(f'name = "bad"\n{lines}')
    with pytest.raises(CuratorError, match=f"bad.toml.*{cause}"):
        store.read_layout(tmp_path / "bad.toml")
