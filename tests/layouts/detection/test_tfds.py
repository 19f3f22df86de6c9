import json
import zlib

import numpy as np
import pytest

from curator.layouts import Frame
from curator.layouts.image import pixels
from tests.support.datasets import FACE, features, picture
from tests.support.layouts import detected

PICTURE = picture(40, 20)
PNG = pixels.encode(PICTURE)
IMAGE = {"image": {"shape": {"dimensions": ["-1", "-1", "3"]}, "dtype": "uint8"}}
CLASS = {"classLabel": {"numClasses": "2"}}


def table(**children):
    return {"pythonClassName": "some.FeaturesDict", "featuresDict": {"features": children}}


def sequence(child):
    return {"sequence": {"feature": child, "length": "-1"}}


def tensor(*shape, dtype="float32", encoding="none"):
    return {"tensor": {"shape": {"dimensions": list(map(str, shape))}, "dtype": dtype, "encoding": encoding}}


def old(kind, **content):
    return {"type": f"tensorflow_datasets.core.features.x.{kind}", "content": content}


@pytest.fixture
def frame_of(tmp_path):
    def opened(description, record, **label_files):
        (tmp_path / "features.json").write_text(json.dumps(description))
        for name, text in label_files.items():
            (tmp_path / f"{name.replace('_', '-')}.labels.txt").write_text(text)
        return Frame(detected([record], tmp_path), features(record))

    return opened


@pytest.mark.parametrize(
    ("box_format", "stored"),
    [
        (None, [0.25, 0.125, 0.75, 0.5]),
        ("REL_XYXY", [0.125, 0.25, 0.5, 0.75]),
        ("YXYX", [5.0, 5, 15, 20]),
        ("XYXY", [5.0, 5, 20, 15]),
        ("XYWH", [5.0, 5, 15, 10]),
    ],
)
def test_box_formats(frame_of, box_format, stored):
    faces = sequence(table(bbox={"boundingBox": {"bboxFormat": box_format}}, blur=tensor(dtype="uint8")))
    frame = frame_of(table(image=IMAGE, faces=faces), {"image": PNG, "faces/bbox": stored, "faces/blur": 1})
    assert (frame.layout.name, frame.layout.objects.prefix) == ("tfds", "faces/")
    assert frame.annotation.boxes.tolist() == [[5, 5, 20, 15]]


@pytest.mark.parametrize("stored", [[0.25, 0.125, 0.75, 0.5], [5.0, 5.0, 15.0, 20.0]])
def test_the_values_decide_when_no_box_format_is_stated(frame_of, stored):
    faces = sequence(table(bbox={"boundingBox": {}}))
    frame = frame_of(table(image=IMAGE, faces=faces), {"image": PNG, "faces/bbox": stored})
    assert frame.annotation.boxes.tolist() == [[5, 5, 20, 15]]
    assert any("states no format" in reason for reason in frame.layout.evidence)


def test_voc_has_classes_beside_poses_and_no_label_of_its_own(frame_of):
    objects = sequence(table(pose=CLASS, label=CLASS, bbox={"boundingBox": {}}))
    record = {"image": PNG, "labels": 1, "objects/pose": 0, "objects/label": 1, "objects/bbox": [0, 0, 1, 1]}
    frame = frame_of(
        table(image=IMAGE, labels=sequence(CLASS), objects=objects),
        record,
        objects_pose="left\nright\n",
        objects_label="cat\ndog\n",
    )
    assert (frame.annotation.names, frame.annotation.label) == (("dog",), None)


def test_the_old_form_with_names_for_both_label_and_objects(frame_of):
    objects = old("FeaturesDict", bbox=old("BBoxFeature"), type=old("ClassLabel", num_classes=2))
    description = old(
        "FeaturesDict",
        image=old("Image", shape=[None, None, 3], dtype="uint8"),
        scene=old("ClassLabel", num_classes=2),
        things=old("Sequence", feature=objects, length=None),
    )
    record = {"image": PNG, "scene": 0, "things/type": 1, "things/bbox": [0.25, 0.125, 0.75, 0.5]}
    annotation = frame_of(description, record, scene="1 way\n2 ways", things_type="car\nvan").annotation
    assert (annotation.label_name, annotation.names) == ("1 way", ("van",))
    assert annotation.boxes.tolist() == [[5, 5, 20, 15]]


def test_celeb_a_has_a_feature_for_each_coordinate(frame_of):
    points = (FACE * [40, 20]).round().astype(int)
    names = [
        f"{p}_{axis}" for p in ("lefteye", "righteye", "nose", "leftmouth", "rightmouth") for axis in "xy"
    ]
    record = dict(sorted(zip((f"landmarks/{name}" for name in names), points.ravel().tolist(), strict=True)))
    description = table(image=IMAGE, landmarks=table(**dict.fromkeys(names, tensor(dtype="int64"))))
    assert frame_of(description, {"image": PNG, **record}).annotation.points.tolist() == [points.tolist()]


def test_300w_lp_shows_its_2d_landmarks_and_not_its_roi(frame_of):
    sets = {
        f"landmarks_{name}": [value] * 136 for name, value in [("3d", 0.75), ("origin", 0.25), ("2d", 0.5)]
    }
    description = table(image=IMAGE, roi=tensor(4), **dict.fromkeys(sets, tensor(68, 2)))
    annotation = frame_of(description, {"image": PNG, "roi": [1.0, 2, 30, 18], **sets}).annotation
    assert (annotation.points.tolist(), len(annotation.boxes)) == ([[[20, 10]] * 68], 0)


@pytest.mark.parametrize(
    ("description", "record"),
    [
        (tensor(20, 40, 3, dtype="uint8"), {"view": PICTURE.ravel().tolist()}),
        (tensor(3, 20, 40, encoding="bytes"), {"view": PICTURE.transpose(2, 0, 1).astype("f4").tobytes()}),
        (tensor(20, -1, 3, dtype="uint8", encoding="zlib"), {"view": zlib.compress(PICTURE.tobytes())}),
        (
            tensor(-1, -1, 3, dtype="uint8", encoding="bytes"),
            {"view/value": PICTURE.tobytes(), "view/shape": [20, 40, 3]},
        ),
    ],
    ids=["list", "bytes", "zlib", "own shape"],
)
def test_a_tensor_is_an_image_in_each_encoding(frame_of, description, record):
    assert np.array_equal(frame_of(table(view=description), record).image.pixels(), PICTURE)


@pytest.mark.parametrize("description", [[1], {"featuresDict": {"features": 3}}, table(a=IMAGE, b=CLASS)])
def test_a_description_that_does_not_fit_is_passed_over_aloud(frame_of, description):
    layout = frame_of(description, {"image": PNG}).layout
    assert layout.name == "classification"
    assert "features.json was passed over" in layout.evidence[0]


def test_a_slip_in_the_json_is_named_by_its_line(tmp_path):
    (tmp_path / "features.json").write_text('{\n"featuresDict": {} oops}')
    assert "not valid JSON" in (reason := detected([{"image": PNG}], tmp_path).evidence[0])
    assert "line 2" in reason
