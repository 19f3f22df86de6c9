"""Strokes on masks of every form, against painting on a plain array."""

import numpy as np
import pytest

from curator.document import Edit
from curator.errors import CuratorError
from curator.geometry import Mask
from curator.geometry.brushes import flood, sweep
from curator.layouts import Editor, Frame
from curator.layouts.mask_overlay import class_plane
from curator.layouts.painting import paint_class, paint_object
from curator.messages import Feature
from curator.save.in_place import save
from tests.support.datasets import write_examples
from tests.support.documents import recovered
from tests.support.masks import CLASSES, INSTANCES, PALETTE, block, class_record, instance_record, opened, png

SIZE = (40, 30)
BOXES = ((2, 2, 12, 14), (16, 4, 28, 20))
FORMS = {
    "grey": png,
    "palette": lambda plane: png(plane, PALETTE),
    "16 bits": lambda plane: png(plane.astype(np.uint16)),
    "rgb": lambda plane: png(np.dstack([plane] * 3)),
    "alpha": lambda plane: png(np.dstack([plane, np.full_like(plane, 200)])),
    "raw int32": lambda plane: plane.astype("<i4").tobytes(),
}


def random_areas(count=8):
    random = np.random.default_rng(0)
    for _ in range(count):
        yield sweep(*random.uniform(-5, 45, (2, 2)), int(random.integers(1, 9))), int(random.integers(3))


def paint(document, change, *arguments):
    editor = Editor(document.snapshot.frame(0))
    edit = Edit.of_editor("Paint", 0, editor, change(editor, *arguments))
    if not edit.is_empty:
        document.apply(edit)


def form_of(data):
    return (opened(data).mode, opened(data).getpalette()) if data.startswith(b"\x89PNG") else len(data)


@pytest.mark.parametrize("form", FORMS)
def test_a_class_mask_keeps_its_form_through_the_journal_and_a_save(tmp_path, form):
    record = class_record(0, BOXES, SIZE, FORMS[form])
    path = write_examples(tmp_path / "data" / "a.tfrecord", [record])
    with recovered(path) as document:
        expected = class_plane(document.snapshot.frame(0)).copy()
        for area, value in random_areas():
            paint(document, paint_class, area, value)
            expected[area.in_image(SIZE)] = value
    with recovered(path) as document:
        assert {step.operation.key for edit in document.history.done for step in edit.steps} == {"paint"}
        save(document)
        stored = document.dataset.decode(document.dataset.payload(0))
        assert np.array_equal(class_plane(Frame(document.layout, stored)), expected)
        assert form_of(stored[CLASSES].values[0]) == form_of(record[CLASSES])


@pytest.mark.parametrize("form", [*FORMS, "floats"])
def test_an_instance_mask_keeps_its_form_and_its_neighbour(tmp_path, form):
    planes = [block(box, SIZE).astype(np.uint8) for box in BOXES]
    is_floats = form == "floats"
    stored = Feature.of_floats(np.ravel(planes)) if is_floats else Feature.of_bytes(map(FORMS[form], planes))
    record = instance_record(0, BOXES, SIZE) | {INSTANCES: stored}
    with recovered(write_examples(tmp_path / "data" / "a.tfrecord", [record])) as document:
        for area, choice in random_areas():
            paint(document, paint_object, 1, area, choice == 0)
            planes[1][area.in_image(SIZE)] = choice != 0
        frame = document.snapshot.frame(0)
    assert np.array_equal([mask.inside for mask in frame.shapes(Mask)], planes)
    assert frame.annotation.boxes[1] == pytest.approx(Mask(planes[1] > 0).bounds(), abs=1e-3)
    assert frame.record["image/object/area"].values[1] == planes[1].sum()
    if not is_floats:
        assert form_of(frame.record[INSTANCES].values[1]) == form_of(stored.values[1])


def test_a_mask_of_another_size_is_refused(tmp_path):
    records = [class_record(0, BOXES, SIZE, lambda plane: png(plane[::2, ::2])), class_record(1, BOXES, SIZE)]
    path = write_examples(tmp_path / "data" / "a.tfrecord", records)
    with recovered(path) as document, pytest.raises(CuratorError, match="is 20×15, and the image is 40×30"):
        paint(document, paint_class, Mask(np.ones((3, 3), bool)), 5)


@pytest.mark.parametrize("seed", range(10))
def test_a_fill_reaches_what_growing_pixel_by_pixel_does(seed):
    plane = np.random.default_rng(seed).choice(3, (15, 20), p=[0.65, 0.25, 0.1])
    reached = np.zeros(plane.shape, bool)
    reached[7, seed * 2] = True
    for _ in range(plane.size):
        wide = np.pad(reached, 1)
        beside = wide[:-2, 1:-1] | wide[2:, 1:-1] | wide[1:-1, :-2] | wide[1:-1, 2:]
        reached |= beside & (plane == plane[7, seed * 2])
    assert np.array_equal(flood(plane, seed * 2, 7).in_image((20, 15)), reached)


@pytest.mark.parametrize("is_square", [False, True])
@pytest.mark.parametrize("size", [1, 2, 5, 8])
def test_a_sweep_is_as_wide_as_its_tip_and_has_no_gaps(size, is_square):
    start, end = np.array([10.2, 10.7]), np.array([43.0, 21.4])
    tip = sweep(start, start, size, is_square)
    assert tip.trimmed().inside.shape == (size, size)
    line = sweep(start, end, size, is_square)
    assert line.inside.any(axis=0).all() and line.inside.any(axis=1).all() and not tip.without(line).area()
