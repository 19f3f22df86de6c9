"""The map, under the mouse."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from curator.embeddings.vectors import Embeddings
from curator.gui.map.view import point_colour
from curator.gui.widgets import theme
from tests.gui.driver import CTRL, LEFT, PLAIN, RIGHT, SHIFT
from tests.gui.saved import CAT, DOG, parsed
from tests.support.datasets import mtcnn_record, write_examples

COUNT = 60
GROUPS = np.arange(COUNT) % 3
NO_BUTTON = Qt.MouseButton.NoButton
Mouse = QTest.MouseAction


def attach(ui, groups, records=None, boxes=None):
    vectors = np.eye(16)[groups] + np.random.default_rng(0).normal(size=(len(groups), 16)) * 0.05
    embeddings = Embeddings("test", vectors, np.arange(len(groups)) if records is None else records, boxes)
    ui.window.workspace.model_state.attach({embeddings.kind: embeddings})
    ui.settle()


class Map:
    def __init__(self, ui):
        ui.press("Ctrl+6")
        self.ui = ui
        self.page = ui.window.pages.map
        self.view = self.page.view
        self.surface = self.view.viewport()

    @property
    def lit(self):
        return sorted(self.view.shown.records[self.view.shown.dimmed :].tolist())

    @property
    def legend(self):
        return dict(zip(self.ui.column(self.page.legend), self.ui.column(self.page.legend, 1), strict=True))

    def place(self, record):
        return self.view.place_of(self.view.shown.records.tolist().index(record)).toPoint()

    def colour(self, record):
        return self.surface.grab().toImage().pixelColor(self.place(record))

    def colour_by(self, text):
        self.page.colour.setCurrentText(text)
        self.page.colour.activated.emit(self.page.colour.currentIndex())
        self.ui.settle()

    def drag(self, path, button=LEFT, held=PLAIN, midway=lambda: None):
        self.ui.mouse(Mouse.MousePress, self.surface, path[0], button, held)
        for point in path[1:]:
            self.ui.mouse(Mouse.MouseMove, self.surface, point, NO_BUTTON, held)
        midway()
        self.ui.mouse(Mouse.MouseRelease, self.surface, path[-1], button, held)
        self.ui.settle()

    def lasso(self, records, **how):
        places = np.array([self.place(record).toTuple() for record in records])
        (left, top), (right, bottom) = places.min(axis=0) - 5, places.max(axis=0) + 5
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        self.drag([QPoint(int(x), int(y)) for x, y in corners], **how)


def group(number):
    return np.flatnonzero(number == GROUPS).tolist()


@pytest.fixture
def path(tmp_path):
    records = [{**mtcnn_record(n, 12), "image/label": [n % 2], "score": [n / 100]} for n in range(COUNT)]
    return write_examples(tmp_path / "data" / "faces.tfrecord", records)


@pytest.fixture
def map_(ui, path):
    ui.drop(path)
    attach(ui, GROUPS)
    return Map(ui)


def test_the_map_comes_and_goes_with_the_embeddings(ui, path):
    ui.drop(path)
    button = ui.window.commands["page.map"]
    assert not button.isVisible()
    attach(ui, GROUPS[:50])
    assert button.isVisible()
    map_ = Map(ui)
    assert map_.lit == list(range(50))
    assert "embedding: 10." in map_.page.note.text()
    ui.choose("model.forget")
    assert ui.page == "grid"
    assert not button.isVisible()


def test_from_a_lasso_to_saved_labels(ui, map_, path):
    map_.lasso(group(1))
    assert ui.filter_count == "20 of 60"
    assert ui.session.record_selection.view.numbers().tolist() == map_.lit == group(1)
    ui.press("1")
    assert sorted(map_.legend.values()) == ["20", "40"]
    ui.save()
    labels = [record["image/label"] for record in parsed(None, path)]
    assert labels == [[1 if n in group(1) else n % 2] for n in range(COUNT)]
    assert map_.lit == group(1)


def test_shift_adds_to_the_lasso_and_escape_abandons_it(ui, map_):
    map_.lasso(group(0))
    map_.lasso(group(2), held=SHIFT)
    map_.lasso(group(1), midway=lambda: ui.press("Esc"))
    assert map_.lit == sorted(group(0) + group(2))


def test_the_filter_dims_the_map(ui, map_):
    (entry,) = [each for each in map_.view.shown.entries[1:] if each.count]
    ui.window.filter_bar.apply("label = 1")
    ui.settle()
    assert map_.lit == list(range(1, COUNT, 2))
    assert map_.colour(59).name() == point_colour(entry.rgb).name()
    assert theme.colour(theme.Role.Mid) in [map_.colour(record) for record in (0, 2, 4)]
    map_.lasso(group(0))
    assert ui.session.record_selection.selection.tolist() == list(range(3, COUNT, 6))


def test_click_selects_and_double_click_opens(ui, map_):
    ui.click_on(map_.surface, map_.place(7))
    ui.click_on(map_.surface, map_.place(11), held=CTRL)
    assert ui.session.record_selection.selection.tolist() == [7, 11]
    ui.click_on(map_.surface, map_.place(30), double=True)
    assert (ui.page, ui.session.shown.number) == ("editor", 30)
    ui.press("Esc", "Esc")
    assert ui.page == "map"
    ui.press("Return")
    assert ui.page == "editor"


def test_points_stay_in_place_through_a_drop_and_a_save(ui, map_):
    def places():
        scene = map_.view.shown
        return np.column_stack([scene.xs, scene.ys])[scene.records.argsort()].tolist()

    before = places()
    ui.click_on(map_.surface, map_.place(7))
    ui.choose("drop")
    assert 7 not in map_.lit
    ui.press("Ctrl+Z")
    assert places() == before
    ui.press("Ctrl+Shift+Z")
    ui.answer("Save").save()
    assert map_.lit == list(range(COUNT - 1))
    assert places() == before[:7] + before[8:]


def test_any_column_gives_colours_and_the_legend_filters(ui, map_):
    for name in [map_.page.colour.itemText(row) for row in range(map_.page.colour.count())]:
        map_.colour_by(name)
        assert sum(map(int, map_.legend.values())) == COUNT, name
    map_.colour_by("score")
    assert list(map_.legend)[-1] == "0.516 to 0.590"
    ui.click_cell(map_.page.legend, 7)
    assert map_.lit == list(range(52, COUNT))


def test_panning_zooming_and_thumbnails(ui, map_):
    before = map_.place(0)
    map_.drag([QPoint(100, 100), QPoint(120, 110), QPoint(140, 130)], RIGHT)
    assert (map_.place(0) - before - QPoint(40, 30)).manhattanLength() <= 1
    assert not map_.view.tiles
    map_.drag([map_.place(0), map_.surface.rect().center()], RIGHT)
    ui.press("+", "+", "+")
    point, area = next(iter(map_.view.tiles.items()))
    ui.click_on(map_.surface, (area.topLeft() + QPointF(4, 4)).toPoint())
    assert ui.session.record_selection.number == map_.view.shown.records[point]
    ui.press("F")
    assert not map_.view.tiles
    plain = map_.surface.grab().toImage()
    ui.mouse(Mouse.MouseMove, map_.surface, map_.place(5), NO_BUTTON)
    ui.settle()
    assert map_.view.shown.records[map_.view.hovered] == 5
    assert map_.surface.grab().toImage() != plain


def test_a_cancelled_layout_can_be_started_again(ui, path):
    ui.drop(path)
    attach(ui, GROUPS)
    ui.window.commands["page.map"].trigger()
    ui.session.jobs.cancel_reading()
    ui.settle()
    page = ui.window.pages.map
    assert page.view.shown is None
    ui.click_on(page.retry)
    assert len(page.view.shown) == COUNT
    assert not page.retry.isVisible()


def test_a_map_of_objects(ui, pets):
    ui.drop(pets)
    attach(ui, [0, 1] * 3, np.repeat([0, 1, 2], 2), np.array([CAT, DOG] * 3, float))
    map_ = Map(ui)
    assert map_.legend == {"cat": "3", "dog": "3"}
    scene = map_.view.shown
    (point,) = np.flatnonzero((scene.records == 2) & (scene.objects == 1)).tolist()
    ui.click_on(map_.surface, map_.view.place_of(point).toPoint(), double=True)
    assert (ui.session.shown.number, list(ui.session.object_selection.selected)) == (2, [1])
    ui.press("Delete", "Ctrl+6")
    assert map_.legend == {"cat": "3", "dog": "2"}
