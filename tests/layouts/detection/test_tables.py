"""The layout of a table: its image, its classes, and how its boxes are meant."""

import numpy as np
import pyarrow as pa
import pytest

from curator.layouts.layout import BoxSpec
from curator.layouts.shapes.box_conventions import from_corners
from curator.opening import open_document
from tests.support import tables

SPREAD = np.array([[1, 2, 30, 20], [60, 25, 94, 46], [50, 3, 70, 18], [2, 20, 20, 47]], float)
NEAR_THE_ORIGIN = np.array([[8, 8, 18, 18], [9, 8, 20, 19]], float)


def layout_of(tmp_path, **columns):
    path = tables.write(tmp_path / "a.parquet", pa.table(columns))
    with open_document([path]) as document:
        return document.layout


def with_boxes(tmp_path, corners, convention, units="pixels", **more):
    stored = from_corners(BoxSpec(("bbox",), units, convention=convention), corners, tables.SIZE)
    objects = {"bbox": stored.tolist(), "category": [0] * len(corners), **more}
    return layout_of(tmp_path, image=[tables.photo(0)], objects=[objects])


@pytest.mark.parametrize("convention", ["xyxy", "xywh", "cxcywh", "yxyx"])
def test_the_values_settle_the_convention(tmp_path, convention):
    layout = with_boxes(tmp_path, SPREAD, convention)
    assert (layout.boxes.convention, layout.boxes.units) == (convention, "pixels")
    assert "guess" not in layout.title + "".join(layout.evidence)


def test_values_that_fit_several_conventions_give_a_guess(tmp_path):
    layout = with_boxes(tmp_path, NEAR_THE_ORIGIN, "xywh")
    assert "guessed" in layout.title
    assert any("is a guess" in reason for reason in layout.evidence)


def test_stored_areas_tell_sizes_from_corners(tmp_path):
    assert with_boxes(tmp_path, NEAR_THE_ORIGIN, "xywh").boxes.convention == "xyxy"
    assert with_boxes(tmp_path, NEAR_THE_ORIGIN, "xywh", area=[100, 121]).boxes.convention == "xywh"


def test_fractions_cannot_show_whether_x_comes_first(tmp_path):
    layout = with_boxes(tmp_path, SPREAD, "xyxy", "fractions")
    assert (layout.boxes.convention, layout.boxes.units) == ("xyxy", "fractions")
    assert "guessed" in layout.title


def test_a_column_with_class_names_is_the_label_whatever_its_name(tmp_path):
    described = '{"info": {"features": {"breed": {"names": ["pug", "chow"], "_type": "ClassLabel"}}}}'
    table = pa.table({"image": [tables.photo(0)], "breed": [1]}, metadata={"huggingface": described})
    with open_document([tables.write(tmp_path / "a.arrow", table)]) as document:
        assert document.snapshot.frame(0).annotation.label_name == "chow"


@pytest.mark.parametrize("name", ["{folder}/photo.jpg", "photo.jpg", "http://photos.invalid/photo.jpg"])
def test_a_path_or_a_url_is_not_taken_for_the_image(tmp_path, name):
    (tmp_path / "photo.jpg").write_bytes(tables.photo(0))
    images = pa.array([{"bytes": None, "path": name.format(folder=tmp_path)}], tables.IMAGE)
    layout = layout_of(tmp_path, image=images)
    assert not layout.has_image
    assert any("does not fetch" in reason for reason in layout.evidence)
