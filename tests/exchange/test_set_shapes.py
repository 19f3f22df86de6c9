"""Polygons, masks and rotated boxes in COCO, labelme and CVAT: read, saved in place and exported."""

import base64
import io
import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from curator.containers import DamagedRecord
from curator.document import Edit, SetFeatures
from curator.document.query import query_for
from curator.errors import CuratorError
from curator.exchange.segmentations import Outline, RunLengths, run_length_fields
from curator.export import Plan, export
from curator.geometry import Affine, Mask, Polygon, RotatedBox
from curator.layouts.annotation_features import with_shape_features
from curator.opening import open_document
from curator.save.in_place import save
from tests.support.sets import assert_refused, coco, edit, labelme, text

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")

SIZE = (100, 80)
TRIANGLE = [10.125, 10.0, 30.5, 10.0, 30.5, 40.333333333]
SQUARE = [50, 50, 60, 50, 60, 60, 50, 60]
RING = Mask(np.pad(np.zeros((2, 2), bool), 3, constant_values=True), 70, 20)


def rle_of(mask):
    encoded = coco_mask.encode(np.asfortranarray(mask.in_image(SIZE), np.uint8))
    return {"size": encoded["size"], "counts": encoded["counts"].decode()}


def shape(document, index, kind):
    return document.snapshot.frame(0).annotation.shape(index, kind)


def pixels_in(path):
    """Each annotation's pixels, as pycocotools reads them."""
    found = COCO(path)
    return [found.annToMask(row).astype(bool) for row in found.dataset["annotations"]]


def give_place(document, *kinds):
    layout, defaults = with_shape_features(document.snapshot.layout, kinds)
    document.apply(Edit.on("Add", [0], SetFeatures(defaults, only_missing=True), layout=layout))


@pytest.fixture
def mixed(make):
    """A polygon, one of two parts, a compressed mask with a hole, a crowd, and a bare box."""
    crowd = run_length_fields(RING, SIZE, is_compressed=False)
    data = coco(
        {"segmentation": [TRIANGLE], "bbox": [10.125, 10.0, 20.375, 30.33], "area": 309.0},
        {"segmentation": [SQUARE, [1, 1, 5, 1, 5, 5]], "area": 108},
        {"segmentation": rle_of(RING), "bbox": [70, 20, 8, 8], "area": 60},
        {"segmentation": crowd, "bbox": [70, 20, 8, 8], "area": 60, "iscrowd": 1},
        {"segmentation": [], "bbox": [1, 2, 3, 4], "area": 12},
    )
    data["images"][0] |= {"width": 100, "height": 80}
    return make("a.png", {"ann.json": data})


# COCO


def test_statistics_say_that_they_skip_the_vertices(mixed):
    summaries = query_for(mixed.snapshot).statistics()["features"]
    assert summaries["image/object/polygon/x"]["skipped"] == 10
    assert summaries["image/object/polygon/length"]["max"] == 7


@settings(derandomize=True, deadline=None, max_examples=40)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=40)))
def test_run_lengths_are_those_of_pycocotools(inside):
    size = inside.shape[::-1]
    theirs = coco_mask.encode(np.asfortranarray(inside, np.uint8))
    plain = run_length_fields(Mask(inside), size, is_compressed=False)
    compressed = run_length_fields(Mask(inside), size)
    assert compressed["counts"].encode() == theirs["counts"]
    assert coco_mask.frPyObjects(plain, *inside.shape) == theirs
    for fields in (plain, compressed):
        assert np.array_equal(RunLengths.of(fields).resolve().in_image(size), inside)


@settings(
    derandomize=True, deadline=None, max_examples=4, suppress_health_check=list(HealthCheck), database=None
)
@given(
    st.lists(st.lists(st.tuples(*[st.integers(0, 8000)] * 2), min_size=3, max_size=9), min_size=1, max_size=3)
)
def test_pycocotools_fills_a_saved_polygon_as_it_fills_the_one_drawn(mixed, folder, parts):
    drawn = [(np.ravel(part) / 100).tolist() for part in parts]
    edit(mixed, 0, "set_shape", 0, Polygon.of(*drawn))
    save(mixed)
    assert json.loads(text(folder / "ann.json"))["annotations"][0]["segmentation"] == drawn
    expected = coco_mask.decode(coco_mask.merge(coco_mask.frPyObjects(drawn, 80, 100)))
    assert np.array_equal(pixels_in_first(folder / "ann.json"), expected)


def pixels_in_first(path):
    found = COCO(path)
    return found.annToMask(found.dataset["annotations"][0])


def test_coco_shapes_are_read(mixed):
    assert np.allclose(shape(mixed, 0, Polygon).vertices.ravel(), TRIANGLE)
    assert [len(part) for part in shape(mixed, 1, Polygon).parts] == [4, 3]
    for index in (2, 3):
        assert np.array_equal(shape(mixed, index, Mask).in_image(SIZE), RING.in_image(SIZE))
    assert mixed.snapshot.frame(0).annotation.region(4) is None


def test_scanning_converts_no_outline(mixed, monkeypatch):
    monkeypatch.setattr(Outline, "resolve", None)
    source = mixed.dataset.sources[0]
    lengths = source.known_features(0, 1).features["image/object/polygon/length"]
    assert lengths.joined.values.tolist() == [3, 7, 0, 0, 0]


def test_a_moved_vertex_changes_only_itself_the_box_and_the_area(mixed, folder):
    before = text(folder / "ann.json")
    vertices = shape(mixed, 0, Polygon).vertices
    vertices[1, 0] = 35.5
    edit(mixed, 0, "set_shape", 0, Polygon.of(vertices))
    assert not save(mixed)
    expected = before.replace("10.0, 30.5, 10.0", "10.0, 35.5, 10.0").replace("20.375", "25.38")
    assert text(folder / "ann.json") in {
        expected.replace("309.0", "384.85").replace("25.38", side) for side in ("25.37", "25.38")
    }


def test_vertices_and_parts_come_and_go_with_the_others_spelt_as_they_were(mixed, folder):
    edit(mixed, 0, "set_shape", 0, Polygon.of([*shape(mixed, 0, Polygon).vertices, (20, 35)]))
    edit(mixed, 0, "set_shape", 1, shape(mixed, 1, Polygon).with_part(1, []))
    save(mixed)
    saved = text(folder / "ann.json")
    assert f'"segmentation": [{[*TRIANGLE, 20.0, 35.0]}]' in saved
    assert f'"segmentation": [{SQUARE}], "area": 100}}' in saved


@pytest.mark.parametrize(("index", "form"), [(2, str), (3, list)])
def test_a_painted_mask_keeps_its_form(mixed, folder, index, form):
    painted = RING.united(Mask(np.ones((2, 2), bool), 0, 0))
    edit(mixed, 0, "set_shape", index, painted)
    save(mixed)
    row = json.loads(text(folder / "ann.json"))["annotations"][index]
    assert (type(row["segmentation"]["counts"]), row["bbox"], row["area"]) == (form, [0, 0, 78, 28], 64)
    found = COCO(folder / "ann.json")
    assert np.array_equal(found.annToMask(row), painted.in_image(SIZE))


def test_shapes_are_converted_removed_and_deleted(mixed, folder):
    edit(mixed, 0, "convert_shape", 0, Polygon, Mask)
    edit(mixed, 0, "remove_shape", 1, Polygon)
    edit(mixed, 0, "delete", [2])
    save(mixed)
    rows = json.loads(text(folder / "ann.json"))["annotations"]
    assert [row["id"] for row in rows] == [1, 2, 4, 5]
    assert coco_mask.area(rows[0]["segmentation"]) == rows[0]["area"]
    assert (rows[1]["segmentation"], rows[1]["bbox"]) == ([], [1, 1, 59, 59])


def test_a_set_of_boxes_takes_its_first_outlines(make, folder):
    document = make("a.png", {"ann.json": coco({"bbox": [5, 5, 9, 9], "area": 81})})
    give_place(document, "polygons", "masks")
    edit(document, 0, "set_shape", 0, Polygon.of(SQUARE))
    edit(document, 0, "add_object", RING, 1)
    save(document)
    first, second = json.loads(text(folder / "ann.json"))["annotations"]
    assert (first["segmentation"], first["bbox"], first["area"]) == ([SQUARE], [50, 50, 10, 10], 100)
    assert (second["segmentation"], second["area"]) == (rle_of(RING), 60)


def test_what_coco_cannot_hold_is_refused(mixed, folder):
    edit(mixed, 0, "set_shape", 0, RING)
    assert_refused(mixed, folder, "both a polygon and a mask")
    give_place(mixed, "rotated boxes")
    edit(mixed, 0, "set_shape", 4, RotatedBox.of(SQUARE))
    assert_refused(mixed, folder, "no place for rotated boxes")


@pytest.mark.parametrize("bad", [[[1, 2, 3]], [1, 2, 3, 4, 5, 6], [["a", "b"]], {"counts": [1]}, "text"])
def test_a_malformed_segmentation_is_named_and_its_box_is_kept(make, bad):
    document = make("a.png", {"ann.json": coco({"bbox": [5, 5, 9, 9], "segmentation": bad})})
    assert len(document.snapshot.frame(0).annotation) == 1
    assert any("Segmentations that are neither" in note for note in document.dataset.imported.notes)


def test_a_corrupt_mask_damages_only_its_record(make):
    data = coco({"bbox": [5, 5, 9, 9], "segmentation": {"size": [80, 100], "counts": [9000, 9]}})
    data["images"].append({"id": 2, "file_name": "b.png"})
    source = make("a.png b.png", {"ann.json": data}).dataset.sources[0]
    with pytest.raises(DamagedRecord, match="more pixels"):
        source.read(0)
    assert source.read(1)


# Exports


def test_shapes_come_back_from_records_with_the_same_pixels(mixed, folder, tmp_path):
    edit(mixed, 0, "delete", [4])
    save(mixed)
    export(mixed.snapshot, tmp_path / "a.tfrecord", Plan())
    with open_document([tmp_path / "a.tfrecord"]) as records:
        export(records.snapshot, tmp_path / "out", Plan(format="coco"))
    assert np.array_equal(pixels_in(tmp_path / "out/annotations.json"), pixels_in(folder / "ann.json"))


def test_polygons_become_masks_on_request(mixed, tmp_path):
    export(mixed.snapshot, tmp_path / "a.tfrecord", Plan(polygons_to_masks=True))
    with open_document([tmp_path / "a.tfrecord"]) as records:
        record = records.snapshot.frame(0).record
    assert not [name for name in record if "polygon" in name]
    masks = [np.asarray(Image.open(io.BytesIO(png))) for png in record["image/object/mask"].values]
    assert {mask.shape for mask in masks} == {(80, 100)}
    assert [mask.sum() for mask in masks[2:]] == [60, 60, 0] and masks[1][50:60, 50:60].all()
    with pytest.raises(CuratorError, match="records"):
        export(mixed.snapshot, tmp_path / "out", Plan(format="yolo", polygons_to_masks=True))


def test_labelme_is_exported_with_every_shape(mixed, tmp_path):
    export(mixed.snapshot, tmp_path / "out", Plan(format="labelme", allow_loss=True))
    shapes = json.loads(text(tmp_path / "out/a.json"))["shapes"]
    assert [each["shape_type"] for each in shapes] == [*["polygon"] * 3, "mask", "mask", "rectangle"]
    assert shapes[3]["points"] == [[70, 20], [77, 27]]
    with open_document([tmp_path / "out"]) as again:
        assert len(shape(again, 1, Polygon).parts) == 2
        assert np.array_equal(shape(again, 2, Mask).in_image(SIZE), RING.in_image(SIZE))


# labelme and CVAT


def drawn(make, exif=b""):
    data = labelme(
        ("cat", "polygon", [[1.123456789, 1], [9, 1], [9, 9]]),
        ("cat", "circle", [[5, 5], [6, 6]]),
        ("dog", "oriented_rectangle", [[20, 10], [30, 20], [25, 25], [15, 15]]),
        ("cow", "mask", [[40, 20], [47, 27]]),
    )
    Image.fromarray(RING.inside.astype(np.uint8) * 255).save(png := io.BytesIO(), "png")
    data["shapes"][3]["mask"] = base64.b64encode(png.getvalue()).decode()
    return make("a.png", {"a.json": data}, exif), data["shapes"]


@pytest.mark.parametrize("orientation", [1, 2, 6])
def test_labelme_shapes_are_saved_in_their_own_form(make, folder, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    document, before = drawn(make, exif.tobytes())
    to_upright = Affine.exif(orientation, SIZE)
    shift = to_upright.then(Affine.translation(0, 3)).then(to_upright.inverse())
    for index in range(3):
        edit(document, 0, "move_object", index, shift)
    save(document)
    after = json.loads(text(folder / "a.json"))["shapes"]
    assert after[1] == before[1]
    for at in (0, 2, 3):
        assert after[at]["points"] == [[x, y + 3] for x, y in before[at]["points"]]
    samples = np.asarray(Image.open(io.BytesIO(base64.b64decode(after[3]["mask"]))))
    assert np.array_equal(samples, RING.inside * 255)


def test_a_second_part_gives_a_labelme_polygon_a_group(make, folder):
    document, _ = drawn(make)
    edit(document, 0, "set_shape", 0, Polygon.of(*shape(document, 0, Polygon).parts, SQUARE))
    edit(document, 0, "convert_shape", 2, Mask, Polygon)
    edit(document, 0, "remove_shape", 1, RotatedBox)
    edit(document, 0, "add_object", RING, "cow")
    save(document)
    after = json.loads(text(folder / "a.json"))["shapes"]
    kinds = ["polygon", "circle", "rectangle", "polygon", "polygon", "mask"]
    assert [each["shape_type"] for each in after] == kinds
    assert (after[0]["group_id"], after[4]["group_id"], after[3]["mask"]) == (1, 1, None)


def test_cvat_masks_go_along_rows_and_boxes_turn_clockwise(make):
    shapes = (
        '<mask label="a" rle="1, 3, 2" left="10" top="20" width="3" height="2"/>'
        '<box label="a" xtl="10" ytl="10" xbr="50" ybr="20" rotation="30"/>'
    )
    document = make("a.png", {"ann.xml": f'<annotations><image name="a.png">{shapes}</image></annotations>'})
    assert shape(document, 0, Mask).in_window((10, 20, 13, 22)).tolist() == [[0, 1, 1], [1, 0, 0]]
    assert shape(document, 1, RotatedBox).angle == pytest.approx(30, abs=1e-3)
