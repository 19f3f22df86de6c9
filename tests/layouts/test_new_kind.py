"""A kind of shape that Curator does not know needs a shape, a spec and a codec, and nothing else here."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest

from curator.geometry import Box, Instance
from curator.layouts import Editor, Frame, Layout
from curator.layouts.clipboard import copy_object, paste_object
from curator.layouts.encoding import encode
from curator.layouts.image import pixels
from curator.layouts.image.image_edits import mirror
from curator.layouts.layout import BoxSpec, ImageSpec, ListSpec
from curator.layouts.shapes.registry import CODECS
from curator.messages import Feature, Kind


class Dot(NamedTuple):
    x: float
    y: float

    def bounds(self):
        return Box(*self, *self)

    def area(self):
        return 0.0

    def transformed(self, by):
        return Dot(*by.apply(self))


@dataclass(frozen=True)
class DotSpec:
    feature: str


class DotCodec:
    kind = Dot
    is_raster = False
    single = False

    def __init__(self, spec):
        self.name = spec.feature
        self.features = (spec.feature,)

    def lists(self):
        return [ListSpec(self.name, Kind.FLOAT, 2)]

    def read(self, record, context):
        return [Dot(*xy) for xy in record[self.name].values.reshape(-1, 2)]

    def write(self, record, index, shape, context):
        dots = self.read(record, context)
        dots[index] = shape
        return self.encode(dots, context)

    def warp(self, record, by, context, size):
        return self.encode([dot.transformed(by) for dot in self.read(record, context)], context)

    def encode(self, shapes, context):
        return {self.name: Feature.of_floats(np.array(shapes))}


@dataclass(frozen=True)
class DottedLayout(Layout):
    dots: DotSpec = DotSpec("centre/xy")


@pytest.fixture
def editor(monkeypatch):
    monkeypatch.setitem(CODECS, DotSpec, DotCodec)
    layout = DottedLayout("dotted", image=ImageSpec("image"), boxes=BoxSpec(("box",), "pixels"))
    instances = [Instance((Box(0, 0, 4, 4), Dot(1, 2))), Instance((Box(5, 5, 9, 9), Dot(6, 7)))]
    image = Feature.of_bytes([pixels.encode(np.zeros((10, 20), np.uint8))])
    return Editor(Frame(layout, {"image": image, **encode(instances, layout, (20, 10))}))


def dots(editor):
    return [instance.shape(Dot) for instance in editor.annotation.instances]


def test_it_is_read_set_and_mirrored(editor):
    assert "centre/xy" in editor.layout.annotation_features
    editor.set_shape(1, Dot(8, 8))
    mirror(editor)
    assert dots(editor) == [(19, 2), (12, 8)]


def test_it_is_copied_and_deleted_with_its_object(editor):
    paste_object(editor, copy_object(editor.frame, 0))
    editor.delete([0])
    assert dots(editor) == [(6, 7), (1, 2)]
