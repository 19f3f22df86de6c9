"""The checks of overlaps, of what is usual for a class and of the colour of faces; and thresholds."""

import numpy as np
import pytest
from PIL import Image
from skimage import data

import curator
from curator.audit import THRESHOLDS, fix, fix_all, run_audit
from curator.errors import CuratorError, Remedy
from curator.geometry import iou
from curator.layouts.image import pixels
from tests.support.datasets import mtcnn_record, write_examples
from tests.support.photographs import jpeg

SIDE = 200
BLANK = pixels.encode(np.zeros((SIDE, SIDE), np.uint8))
SMALL, LARGE = (5, 5, 20, 20), (60, 60, 190, 190)
SWAPPED = "image-red-blue-swapped"


def boxed(boxes, names=None, image=BLANK):
    corners = np.array(boxes, float).reshape(-1, 4) / SIDE
    edges = ("xmin", "ymin", "xmax", "ymax")
    record = {"image/encoded": image}
    if boxes:
        record |= {f"image/object/bbox/{edge}": corners[:, at].tolist() for at, edge in enumerate(edges)}
        record["image/object/class/text"] = names or ["cat"] * len(boxes)
    return record


def test_duplicate_boxes_are_those_that_comparing_every_pair_finds(opened):
    rng = np.random.default_rng(0)
    corners = rng.uniform(0, 40, (30, 25, 2))
    boxes = np.concatenate([corners, corners + rng.uniform(60, 90, (30, 25, 2))], axis=2)
    snapshot = opened([boxed(each.tolist()) for each in boxes])
    for least in (0.5, 0.8):
        audit = run_audit(snapshot, checks=["box-duplicate"], thresholds={"box-duplicate.iou": least})
        repeats = np.tril(iou(boxes[:, :, None], boxes[:, None]) >= least, -1).any(axis=2)
        found = sorted([each.record, each.object] for each in audit.findings.of_check("box-duplicate"))
        assert found == np.argwhere(repeats).tolist() != []


def test_fix_all_removes_only_the_closest_repeats(opened):
    snapshot = opened([boxed([(0, 0, 100, 100), (shift, 0, 100 + shift, 100)]) for shift in (2, 9, 30)])
    audit = run_audit(snapshot, checks=["box-duplicate"])
    [(_, routine)] = fix_all(snapshot, audit)
    assert routine.records.tolist() == [0]
    assert fix(snapshot, audit.findings, "box-duplicate").records.tolist() == [0, 1]


def test_a_size_is_odd_only_for_a_class_that_has_a_usual_one(opened, found):
    records = [boxed([SMALL, LARGE], ["cat", "dog"])] * 30
    snapshot = opened([*records, boxed([LARGE, SMALL], ["cat", "dog"])])
    larger, smaller = run_audit(snapshot, checks=["box-odd-size"]).findings.of_record(30)
    assert (larger.object, smaller.object) == (0, 1)
    assert "8.7 times larger" in larger.message
    assert found([boxed([(0, 0, side, side)]) for side in np.geomspace(5, 190, 40)], ["box-odd-size"]) == {}


def test_an_image_that_lacks_the_usual_class_is_found_and_rechecked(opened, found):
    both = boxed([SMALL, LARGE], ["cat", "dog"])
    snapshot = opened([both] * 50 + [boxed([SMALL]), boxed([])])
    audit = run_audit(snapshot, checks=["class-absent"])
    assert [each.record for each in audit.findings.of_check("class-absent")] == [50, 51, 51]
    assert "no “dog”" in audit.findings.of_record(50)[0].message
    assert audit.rechecked(snapshot, [3, 50]).findings.records().tolist() == [50, 51]
    assert found([both] * 40 + [boxed([SMALL])] * 10, ["class-absent"]) == {}


def test_a_crop_is_relabelled_only_if_the_other_label_fits(opened):
    labelled = [
        (1, 0.9),
        (1, 0.62),
        (-1, 0.5),
        (1, 0.5),
        (-1, 0.9),
        (1, 0.2),
        (-1, 0.2),
        (0, 0.9),
        (0, 0.1),
        (0, 1),
    ]
    crops = [
        mtcnn_record(4 * seed) | {"image/label": label, "image/roi": [0.0, 0.0, overlap - 1.0, 0.0]}
        for seed, (label, overlap) in enumerate(labelled)
    ]
    snapshot = opened(crops)
    findings = run_audit(snapshot, checks=["label-overlap-mismatch"]).findings
    assert findings.records().tolist() == [3, 4, 5, 6, 7]
    fixed = snapshot.plus(fix(snapshot, findings, "label-overlap-mismatch"))
    assert [fixed.frame(number).annotation.label for number in range(3, 8)] == [-1, 1, 1, -1, 0]
    assert fixed.record(3)["image/roi"] == snapshot.record(3)["image/roi"]


def portrait(name="face", order=slice(None)):
    photo = Image.fromarray(data.astronaut()[..., order]).resize((SIDE, SIDE))
    return boxed([(68, 27, 107, 68)], [name], jpeg(photo))


def test_a_blue_face_is_found_and_swapped_back(opened):
    backwards = slice(None, None, -1)
    snapshot = opened([portrait(), portrait(order=backwards), portrait("car", backwards)])
    audit = run_audit(snapshot, checks=[SWAPPED])
    assert audit.findings.records().tolist() == [1]
    assert not fix_all(snapshot, audit)
    fixed = snapshot.plus(fix(snapshot, audit.findings, SWAPPED))
    assert not audit.rechecked(fixed, [1]).findings.counts()


def test_raw_crops_that_are_all_blue_point_to_the_layout(opened):
    face = np.asarray(Image.fromarray(data.astronaut()[70:170, 175:275]).resize((48, 48)))
    snapshot = opened([mtcnn_record(seed) | {"image/encoded": face.tobytes()} for seed in range(4)])
    findings = run_audit(snapshot, checks=[SWAPPED]).findings.of_check(SWAPPED)
    assert [finding.record for finding in findings] == [0, 1, 2]
    assert findings[0].message.remedy is Remedy.CHOOSE_LAYOUT


@pytest.fixture
def shifted(tmp_path):
    """Two boxes with an IoU of 0.6."""
    return write_examples(tmp_path / "train.record", [boxed([(0, 0, 100, 100), (25, 0, 125, 100)])])


def test_python_takes_thresholds(shifted):
    with curator.open(shifted) as records:
        assert records.check("box-*") == []
        [finding] = records.check("box-*", thresholds={"box-duplicate.iou": 0.5})
        assert (finding.check, finding.record, finding.object) == ("box-duplicate", 0, 1)
        assert records.take([]).check("box-*", thresholds={"box-duplicate.iou": 0.5}) == []
        for value in ("much", 2, float("nan"), None):
            with pytest.raises(CuratorError, match=r"box-duplicate.iou: .* from 0.1 to 1"):
                records.check(thresholds={"box-duplicate.iou": value})
        with pytest.raises(CuratorError, match=r"Did you mean “box-duplicate\.iou”"):
            records.check(thresholds={"box-duplicate.iuo": 0.5})


def test_every_threshold_can_be_taken_to_both_ends(opened):
    snapshot = opened([portrait()] * 30)
    for end in ("least", "most"):
        thresholds = {name: getattr(threshold, end) for name, threshold in THRESHOLDS.items()}
        audit = run_audit(snapshot, thresholds=thresholds)
        assert ("box-tiny" in audit.rechecked(snapshot, range(30)).findings.counts()) == (end == "most")
