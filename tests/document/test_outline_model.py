"""The random sittings of `test_model`, with edits of polygons and rotated boxes among the moves."""

import numpy as np
import pytest

from curator.document import Edit
from curator.geometry import Polygon, RotatedBox, reshaping
from curator.layouts import Editor
from curator.messages import EXAMPLE
from curator.save.in_place import save
from tests.document.test_model import EDITING, Action, Sitting, plain
from tests.gui.outlined import polygon_record, rotated_record
from tests.support.datasets import features
from tests.support.documents import tree

OUTLINING = ["draw", "insert_vertex", "delete_vertex", "add_part", "turn", "convert", "delete_object"]


class OutlineSitting(Sitting):
    def first_record(self, number):
        corners = [[(30, 30), (90, 40), (85, 70), (25, 60)]] * 2
        record = rotated_record(number, corners) | polygon_record(number) | super().first_record(number)
        return plain(EXAMPLE.encode(features(record)))

    def change(self, kind, change):
        """Change an object that has a shape of this kind, if a random record has one."""
        number = self.random.randrange(self.count)
        editor = Editor(self.document.snapshot.frame(number))
        annotation = editor.annotation
        indices = [index for index in range(len(annotation)) if annotation.shape(index, kind)]
        if indices:
            index = self.random.choice(indices)
            change(editor, index, annotation.shape(index, kind))
        if editor.changes:
            records, dropped = self.states[self.cursor]
            records = [*records[:number], plain(EXAMPLE.encode(editor.record)), *records[number + 1 :]]
            self.push(
                Edit.of_editor("Outline", number, editor), Action("outline", (number,)), (records, dropped)
            )

    def reshape(self, kind, reshape):
        self.change(kind, lambda editor, index, shape: editor.set_shape(index, reshape(shape)))

    def places(self, count):
        return np.array([[self.random.uniform(0, 240) for _ in "xy"] for _ in range(count)])

    def draw(self):
        self.change(Polygon, lambda editor, *_: editor.add_object(Polygon.of(self.places(3)), 1))

    def insert_vertex(self):
        self.reshape(Polygon, lambda shape: reshaping.insert_vertex(shape, 1, self.places(1)[0]))

    def delete_vertex(self):
        def without_first(shape):
            return reshaping.delete_vertices(shape, [0]) if len(shape.vertices) > 3 else shape

        self.reshape(Polygon, without_first)

    def add_part(self):
        self.reshape(Polygon, lambda shape: reshaping.add_area(shape, Polygon.of(self.places(3))))

    def turn(self):
        self.reshape(RotatedBox, lambda shape: shape.turned(self.random.uniform(-90, 90)))

    def convert(self):
        old_kind, kind = self.random.sample([Polygon, RotatedBox], 2)
        self.change(old_kind, lambda editor, index, _: editor.convert_shape(index, old_kind, kind))

    def delete_object(self):
        self.change(Polygon, lambda editor, index, _: editor.delete([index]))


@pytest.mark.parametrize("seed", range(2))
def test_outline_edits_follow_the_model(tmp_path, seed):
    sitting = OutlineSitting(tmp_path / "data", seed, drops=True)
    sitting.run([*EDITING, *OUTLINING * 2, "reopen", "crash_in_save"])
    sitting.document.close()


def test_undoing_outline_edits_restores_the_original_bytes_across_saves(tmp_path):
    sitting = OutlineSitting(tmp_path / "data", seed=1, drops=False)
    original = tree(tmp_path)
    sitting.run([*OUTLINING, "undo", "save"])
    with sitting.document as document:
        assert document.next_undo is not None
        while document.undo():
            pass
        save(document)
    assert tree(tmp_path) == original
