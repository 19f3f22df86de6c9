"""Home-made key names. Every schema here holds the same objects."""

import numpy as np
import pytest

from curator.layouts import Frame
from curator.layouts.image import pixels
from tests.support.datasets import FACE, features, picture
from tests.support.layouts import detected

JPEG = pixels.encode(picture(200, 100), "jpeg")
BOXES = np.array([[110, 40, 190, 70], [20, 10, 160, 90], [4, 50, 60, 96]])
POINTS = FACE * [200, 100]


def stored(boxes, convention):
    low, high = boxes[:, :2], boxes[:, 2:]
    parts = {
        "xyxy": (low, high),
        "yxyx": (low[:, ::-1], high[:, ::-1]),
        "xywh": (low, high - low),
        "cxcywh": ((low + high) / 2, high - low),
    }
    return np.hstack(parts[convention])


@pytest.mark.parametrize("counts", [(1, 1), (3, 1, 2)], ids=["one", "many"])
@pytest.mark.parametrize("in_fractions", [False, True])
@pytest.mark.parametrize(
    ("image", "names", "convention", "label"),
    [
        ("image", "x_min y_min x_max y_max", "xyxy", "class_id"),
        ("img_raw", "xmins ymins xmaxs ymaxs", "xyxy", "classes"),
        ("jpeg", "minX minY maxX maxY", "xyxy", "classId"),
        ("Image", "XMin YMin XMax YMax", "xyxy", "Label"),
        ("frame", "left top right bottom", "xyxy", "category"),
        ("image_data", "bbox_x1 bbox_y1 bbox_x2 bbox_y2", "xyxy", "bbox_label"),
        ("img", "x0 y0 x1 y1", "xyxy", "cls"),
        ("img", "x1s y1s x2s y2s", "xyxy", "labels"),
        ("image", "xtl ytl xbr ybr", "xyxy", "label"),
        ("image", "top_left_x top_left_y bottom_right_x bottom_right_y", "xyxy", "label_id"),
        ("photo", "startX startY endX endY", "xyxy", "target"),
        (
            "image/data",
            "image/face/xmin image/face/ymin image/face/xmax image/face/ymax",
            "xyxy",
            "image/face/label",
        ),
        ("image", "box.x box.y box.width box.height", "xywh", "box.class"),
        ("image", "x y width height", "xywh", "category_id"),
        ("image", "rect-left rect-top rect-w rect-h", "xywh", "label"),
        ("image", "x_center y_center w h", "cxcywh", "class"),
        ("image", "obj/cx obj/cy obj/w obj/h", "cxcywh", "obj/class_idx"),
        ("image", "gt_boxes", "xyxy", "gt_labels"),
        ("image_bytes", "bounding_box", "xywh", "class_labels"),
        ("image", "annotations/bboxes", "xywh", "annotations/category_ids"),
        ("encoded", "groundtruth_boxes", "yxyx", "groundtruth_classes"),
        ("image", "boxes_cxcywh", "cxcywh", "labels"),
        ("image", "objects/bbox", "yxyx", "objects/label"),
    ],
)
def test_boxes_and_their_classes(image, names, convention, label, in_fractions, counts):
    records = []
    for count in counts:
        values = stored(BOXES[:count] / [200, 100, 200, 100] if in_fractions else BOXES[:count], convention)
        lists = values.T if " " in names else [values.ravel()]
        boxes = dict(zip(names.split(), (each.tolist() for each in lists), strict=True))
        records.append({image: JPEG, **boxes, label: list(range(7, 7 + count))})
    annotation = Frame(detected(records), features(records[0])).annotation
    assert annotation.boxes.round(3).tolist() == BOXES[: counts[0]].tolist()
    assert 7 in (annotation.label, annotation.classes[0])


def per_point(template, points):
    return {
        template.format(point, axis): float(POINTS[index, column])
        for index, point in reversed(list(enumerate(points)))
        for column, axis in enumerate("xy")
    }


@pytest.mark.parametrize(
    "marks",
    [
        {"keypoints_x": POINTS[:, 0].tolist(), "keypoints_y": POINTS[:, 1].tolist()},
        {"joints/xs": FACE[:, 0].tolist(), "joints/ys": FACE[:, 1].tolist()},
        {"faceLandmarks": POINTS.ravel().tolist()},
        {"pts": POINTS.astype("f4").tobytes()},
        {"kps": np.c_[POINTS, [2] * 5].ravel().tolist()},
        {"points_3d": np.c_[POINTS, [9.5] * 5].ravel().tolist()},
        per_point("landmark_{}_{}", range(8, 13)),
        per_point("{}_{}", ["left_eye", "right_eye", "nose", "mouth_left", "mouth_right"]),
    ],
    ids=lambda marks: next(iter(marks)),
)
def test_landmarks(marks):
    record = {"image": JPEG, **marks}
    layout = detected([record])
    assert np.allclose(Frame(layout, features(record)).annotation.points, [POINTS], atol=1e-3)
    assert layout.landmarks.skeleton == "face-5"


@pytest.mark.parametrize(
    "names",
    ["rows cols channels", "h w c", "img_height img_width img_depth", "imageHeight imageWidth nChannels"],
)
def test_sizes(names):
    record = {"raw": picture(30, 20).tobytes(), **dict(zip(names.split(), (20, 30, 3), strict=True))}
    assert Frame(detected([record]), features(record)).image.shape == (20, 30, 3)
