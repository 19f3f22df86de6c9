"""The checks of polygons, masks and rotated boxes, and their fixes."""

import io

import numpy as np
import pytest
from PIL import Image

from curator.audit import CHECKS, run_audit
from curator.audit.checks import choose_checks, stages
from curator.audit.coverage import not_checked
from curator.audit.fixes.apply import fix, fix_all
from curator.errors import CuratorError
from curator.geometry import Polygon
from tests.support.pet_shapes import (
    CAT,
    CLASS_MASK,
    DOG,
    MASKS,
    class_mask,
    corners,
    masks,
    plane,
    png,
    polygons,
    rotated,
    write,
)
from tests.support.shape_records import tao_record

SHAPE_CHECKS = [name for name, check in CHECKS.items() if check.stage is stages.SHAPES]
BOW_TIE = [(10, 10), (30, 40), (30, 10), (10, 40)]
SOUND = [
    polygons(corners(CAT), corners(DOG)),
    rotated(corners(CAT), corners(DOG)),
    masks(CAT, DOG),
    class_mask({CAT: 1, DOG: 2, (0, 0, 5, 5): 255}),
    masks(None, DOG) | polygons(corners(CAT), []),
    polygons([(10, 10), (30, 10), (30, 40)], [*corners(DOG), (45, 30)]),
    {},
]
FAULTY = len(SOUND)


@pytest.fixture
def with_fault(opened, tmp_path):
    return lambda fault, **options: opened(write(tmp_path / "set", [*SOUND, fault], **options))


def where_found(audit):
    findings = audit.findings
    return {
        name: [(each.record, each.object) for each in findings.of_check(name)] for name in findings.counts()
    }


def test_sound_shapes_give_no_finding_of_any_check(with_fault):
    snapshot = with_fault({})
    findings = run_audit(snapshot).findings
    assert findings.counts() == {}
    assert not [note for note in not_checked(snapshot, findings) if "mask" in note]


@pytest.mark.parametrize(
    ("check", "index", "fault"),
    [
        ("mask-size-mismatch", None, class_mask({(5, 5, 15, 20): 1}, (40, 30))),
        (
            "mask-size-mismatch",
            1,
            {MASKS: [png(plane({CAT: 1})), png(plane({(20, 10, 35, 25): 1}, (40, 30)))]},
        ),
        ("mask-not-grey", None, class_mask({CAT: 1, DOG: 2}, mode="P")),
        ("mask-not-grey", None, class_mask({CAT: 1, DOG: 2}, mode="RGB")),
        ("mask-not-grey", 0, {MASKS: [png(plane({CAT: 1}), "P"), png(plane({DOG: 1}))]}),
        ("mask-not-grey", 0, {MASKS: [png(plane({CAT: 1}), "RGB"), png(plane({DOG: 1}))]}),
        ("mask-value-unknown", None, class_mask({CAT: 1, DOG: 7})),
        ("mask-empty", 1, masks(CAT, None)),
        ("mask-empty", None, class_mask({(0, 0, 80, 60): 255})),
        ("box-shape-mismatch", 1, masks(CAT, (40, 20, 55, 50))),
        ("box-shape-mismatch", 0, polygons(corners((-9, 10, 30, 40)), corners(DOG))),
        ("box-shape-mismatch", 0, rotated(corners((20, 10, 30, 40)), corners(DOG))),
        ("outline-crossing", 0, polygons(BOW_TIE, corners(DOG))),
        ("outline-crossing", 0, rotated(BOW_TIE, corners(DOG))),
        ("outline-empty", 0, polygons([(10, 10), (30, 40)], corners(DOG))),
        ("outline-empty", 0, polygons([(10, 10), (20, 25), (30, 40)], corners(DOG))),
        ("shape-unreadable", None, {CLASS_MASK: png(plane({CAT: 1}))[:60]}),
        ("shape-unreadable", None, {MASKS: [png(plane({CAT: 1})), b"not a mask"]}),
        ("shape-unreadable", None, SOUND[0] | {"image/object/polygon/length": [4, 5]}),
    ],
)
def test_a_fault_is_found_alone_and_each_fix_that_applies_clears_it(with_fault, check, index, fault):
    snapshot = with_fault(fault)
    audit = run_audit(snapshot, checks=[*SHAPE_CHECKS, "box-outside"])
    assert where_found(audit) == {check: [(FAULTY, index)]}
    applied = 0
    for position in range(len(CHECKS[check].fixes)):
        try:
            edit = fix(snapshot, audit.findings, check, position)
        except CuratorError:
            continue
        applied += 1
        fixed = audit.rechecked(snapshot.plus(edit), edit.records)
        assert where_found(fixed) == {}
        assert where_found(run_audit(fixed.snapshot, checks=SHAPE_CHECKS)) == {}
        assert where_found(fixed.rechecked(snapshot, edit.records)) == where_found(audit)
    assert applied


@pytest.mark.parametrize(("fault", "bare"), [(polygons(corners(CAT), []), [1]), ({}, [0, 1])])
def test_an_object_without_a_shape_is_found_where_nearly_all_have_one(opened, tmp_path, fault, bare):
    snapshot = opened(write(tmp_path / "set", [SOUND[0]] * 10 + [fault]))
    audit = run_audit(snapshot, checks=SHAPE_CHECKS)
    assert where_found(audit) == {"shape-missing": [(10, index) for index in bare]}
    assert where_found(audit.rechecked(snapshot, np.array([10]))) == where_found(audit)
    edit = fix(snapshot, audit.findings, "shape-missing", 0)
    assert where_found(audit.rechecked(snapshot.plus(edit), edit.records)) == {}


def test_a_mask_that_is_empty_or_unreadable_is_not_also_missing(opened, tmp_path):
    faults = [masks(CAT, None), {MASKS: [png(plane({CAT: 1})), b"not a mask"]}]
    audit = run_audit(opened(write(tmp_path / "set", [masks(CAT, DOG)] * 10 + faults)), checks=SHAPE_CHECKS)
    assert where_found(audit).keys() == {"mask-empty", "shape-unreadable"}


def stored_class_mask(snapshot):
    image = Image.open(io.BytesIO(snapshot.record(FAULTY)[CLASS_MASK].values[0]))
    assert image.mode == "L"
    return np.asarray(image)


def after_routine_fixes(snapshot):
    for _, edit in fix_all(snapshot, run_audit(snapshot, checks=SHAPE_CHECKS)):
        snapshot = snapshot.plus(edit)
    return snapshot


@pytest.mark.parametrize("mode", ["P", "RGB"])
def test_fixing_all_keeps_the_numbers_of_a_small_coloured_mask(with_fault, mode):
    snapshot = with_fault(class_mask({(5, 5, 15, 20): 1, (20, 10, 35, 25): 2}, (40, 30), mode))
    assert np.array_equal(stored_class_mask(after_routine_fixes(snapshot)), plane({CAT: 1, DOG: 2}))


def test_a_turned_mask_and_unknown_colours_are_not_fixed_by_guessing(with_fault):
    colours = np.zeros((80, 60, 3), np.uint8)
    colours[:9] = 70, 130, 180
    snapshot = with_fault({CLASS_MASK: png(colours)})
    audit = run_audit(snapshot, checks=SHAPE_CHECKS)
    assert set(where_found(audit)) == {"mask-not-grey", "mask-size-mismatch", "mask-value-unknown"}
    assert fix_all(snapshot, audit) == []


def test_only_the_unknown_values_are_ignored(with_fault):
    snapshot = with_fault(class_mask({CAT: 1, DOG: 7}))
    findings = run_audit(snapshot, checks=SHAPE_CHECKS).findings
    assert "value 7" in findings.of_check("mask-value-unknown")[0].message
    fixed = snapshot.plus(fix(snapshot, findings, "mask-value-unknown"))
    assert np.array_equal(stored_class_mask(fixed), plane({CAT: 1, DOG: 255}))


def test_untangling_keeps_what_the_outline_encloses(with_fault):
    snapshot = with_fault(polygons(BOW_TIE, corners(DOG)))
    edit = fix(snapshot, run_audit(snapshot, checks=SHAPE_CHECKS).findings, "outline-crossing")
    outline = snapshot.plus(edit).frame(FAULTY).annotation.shape(0, Polygon)
    assert (len(outline.parts), outline.area()) == (2, pytest.approx(300))


@pytest.mark.parametrize(
    ("label_map", "first", "reason"),
    [(False, {}, "no label map"), (True, {"image/segmentation/class/format": "raw"}, "panoptic")],
)
def test_values_that_cannot_be_judged_are_said_to_be_unchecked(opened, tmp_path, label_map, first, reason):
    snapshot = opened(write(tmp_path, [class_mask({CAT: 7}) | first], label_map))
    findings = run_audit(snapshot, checks=SHAPE_CHECKS).findings
    assert findings.counts() == {}
    assert any(
        "class masks were not checked" in note and reason in note for note in not_checked(snapshot, findings)
    )


def test_without_pixels_the_shapes_are_said_to_be_unchecked(with_fault):
    snapshot = with_fault(masks(CAT, None))
    names = [name for name in choose_checks() if not CHECKS[name].needs_pixels]
    notes = not_checked(snapshot, run_audit(snapshot, checks=names).findings)
    assert "The checks that decode images, or measure shapes, were not run." in notes


def test_one_outline_with_more_vertices_than_all_others_is_no_misaligned_list(opened, tmp_path):
    snapshot = opened(
        write(tmp_path, [SOUND[0]] * 20 + [polygons([*corners(CAT), (12, 20)], corners(DOG)), {}])
    )
    assert run_audit(snapshot, checks=["lists-misaligned", "feature-missing"]).findings.counts() == {}


def test_objects_without_boxes_are_counted_by_their_outlines(found):
    records = [tao_record()] * 4 + [tao_record() | {"target/occlusion": [1]}]
    assert found(records, ["lists-misaligned", *SHAPE_CHECKS]) == {"lists-misaligned": [4]}
