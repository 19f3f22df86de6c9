"""Outlines and landmarks from Python, with stand-ins for the models in the real worker process."""

import numpy as np
import pytest

import curator
from curator.geometry import Box, Polygon
from tests.gui.outlined import polygon_record, write_records
from tests.support.drawn_scenes import BLUE, RED, dotted_face, two_blocks, with_image
from tests.support.masks import CLASSES, class_record


def test_an_outline_becomes_a_new_object_or_the_shape_of_one(tmp_path, model):
    with curator.open(write_records(tmp_path, with_image(polygon_record(), two_blocks()))) as data:
        count = len(data[0].annotation)
        name = data[0].annotation.names[0]
        shape = data.outline(0, inside=[(60, 60), (150, 60)], outside=[(70, 90)], class_=name, model=model)
        assert isinstance(shape, Polygon)
        assert np.allclose(data[0].annotation.boxes[count], BLUE, atol=1)
        assert data[0].model_objects == (count,)

        tight = data.outline(0, np.add(RED, [-5, -5, 5, 5]), object=0, kind="box", model=model)
        assert isinstance(tight, Box)
        assert np.allclose(data[0].annotation.boxes[0], RED, atol=1)
        assert data[0].model_objects == (0, count)
        assert len((model / "embedded").read_text().splitlines()) == 1

        for options, message in [
            ({}, "rough box"),
            ({"object": 9}, "no object 9"),
            ({"box": RED, "kind": "circle"}, "The kinds are"),
            ({"box": RED, "kind": "rotated"}, "no place for a rotated box"),
            ({"inside": [(1, 1)]}, "sees no object"),
        ]:
            with pytest.raises(curator.CuratorError, match=message):
                data.outline(0, model=model, **options)
        with pytest.raises(curator.CuratorError, match="download=True"):
            data.outline(0, RED)


def test_an_outline_is_painted_where_the_masks_are_of_classes(tmp_path, model):
    with curator.open(write_records(tmp_path, with_image(class_record(), two_blocks()))) as data:
        before = data[0].features[CLASSES][0]
        with pytest.raises(curator.CuratorError, match="value to paint"):
            data.outline(0, RED, model=model)
        data.outline(0, RED, class_=2, model=model)
        assert data[0].features[CLASSES][0] != before
        assert len(data.filter("has_tag('model-labelled')")) == 1


def test_landmarks_are_proposed_from_other_records(tmp_path, model):
    new, truth = dotted_face((12, -9), has_points=False)
    with curator.open(write_records(tmp_path, new, dotted_face()[0], dotted_face()[0])) as data:
        data.propose_landmarks(0, model=model)
        assert np.linalg.norm(data[0].annotation.points[0] - truth, axis=1).mean() < 7
        assert data[0].model_objects == (0,)
