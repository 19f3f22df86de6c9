"""Filtering, sorting and charting by polygons, masks and rotated boxes."""

import pytest

import curator
from curator.charts import layout_charts
from curator.dataset.figures import measuring
from curator.document.query import Query, query_for
from curator.document.query.box_order import box_order
from curator.errors import CuratorError, ShapesNotMeasured
from curator.geometry import Polygon
from curator.opening import open_document
from tests.support.documents import drop, setting
from tests.support.pet_shapes import CAT, DOG, class_mask, corners, masks, polygons, rotated, write

TRIANGLE = [(10, 10), (30, 10), (30, 40)]
SHAPES = [
    {},
    polygons(TRIANGLE, corners(DOG)),
    masks(CAT, (40, 20, 45, 25)),
    rotated([(20, 10), (30, 25), (20, 40), (10, 25)], [(0, 0)] * 4),
    class_mask({CAT: 1, DOG: 2}),
    class_mask({(0, 0, 80, 30): 255, (0, 30, 80, 45): 2}),
]


@pytest.fixture
def document(tmp_path, user_folders):
    with open_document([write(tmp_path / "set", SHAPES)]) as opened:
        yield opened


@pytest.fixture
def measured(monkeypatch):
    """The frames that have been measured."""
    frames = []
    measure = measuring._measure_frame
    monkeypatch.setattr(measuring, "_measure_frame", lambda frame: frames.append(frame) or measure(frame))
    return frames


@pytest.mark.parametrize(
    ("where", "records"),
    [
        ("shape.kind = 'polygon'", [1]),
        ("shape.kind in ('mask', 'rotated')", [2, 3]),
        ("box.name = 'dog' and shape.kind is null", [0, 3, 4, 5]),
        ("shape.area = 25 and box.name = 'dog'", [2]),
        ("shape.area = 25 and box.name = 'cat'", []),
        ("round(shape.area) = 300", [1, 3]),
        ("shape.area_share = 0.125", [2]),
        ("shape.vertices = 3 and shape.parts = 1", [1]),
        ("shape.box_iou < 0.5", [2]),
        ("pixel_share.cat = 0.125", [4]),
        ("pixel_share.1 = 0", [5]),
        ("pixel_share.ignore = 0.5 and pixel_share.background = 0.25", [5]),
        ("pixel_share.dog is null", [0, 1, 2, 3]),
    ],
)
def test_filters(document, where, records):
    assert query_for(document.snapshot).select(where).tolist() == records


def test_records_and_objects_sort_by_their_shapes(document):
    query = query_for(document.snapshot)
    assert query.select(order_by="pixel_share.dog", descending=True).tolist()[:2] == [5, 4]
    assert query.select(order_by="shape.area", descending=True).tolist()[:3] == [1, 2, 3]
    records, objects = query.select_boxes("shape.area > 0")
    smallest = box_order(query, records, objects, "shape.area", False)[0]
    assert (len(records), records[smallest], objects[smallest]) == (5, 2, 1)


def test_charts_count_and_select(document):
    document.apply(drop([2]))
    query = query_for(document.snapshot)
    charts = layout_charts(query.snapshot.layout)
    kinds = charts["Shape kinds"](query, "")
    assert dict(zip(kinds.titles, kinds.totals, strict=True)) == {"polygon": 2, "rotated": 1}
    shares = charts["Pixel share"](query, "record = 4")
    assert shares.titles == ["background", "ignore", "dog", "cat"]
    assert shares.totals.tolist() == [46.875, 25, 21.875, 6.25]
    assert shares.describe(2, 1) == "dog: 21.9% of the pixels, and 9.38% within the filter"
    assert query.select(shares.condition(1, 1)).tolist() == [5]
    assert charts["Shape vertices"](query, "").totals.tolist() == [1, 2]


def test_shapes_are_measured_only_when_asked_for_and_then_only_where_edited(document, measured):
    query = query_for(document.snapshot)
    assert len(query.without_measuring().select("boxes = 2")) == 6
    with pytest.raises(ShapesNotMeasured):
        query.without_measuring().select("shape.area > 0")
    assert not measured
    query.select("shape.area > 0")
    assert len(measured) == 5
    document.apply(setting(range(6), {"image/object/class/label": [2, 2]}))
    document.apply(setting([2], masks(CAT, DOG)))
    assert not len(Query(query.on_disk, document.snapshot).without_measuring().select("shape.area = 25"))
    assert len(measured) == 6
    document.undo()
    assert Query(query.on_disk, document.snapshot).select("shape.area = 25").tolist() == [2]


def test_the_cache_and_pending_edits_give_what_the_saved_file_does(tmp_path, user_folders, measured):
    path = write(tmp_path / "set", SHAPES * 6)
    with curator.open(path) as data:
        assert len(data.filter("shape.vertices = 3")) == 6
    measured.clear()
    with curator.open(path) as data:
        with data.edit(0) as editor:
            editor.set_shape(1, Polygon.of(TRIANGLE))
        assert len(data.filter("shape.vertices = 3")) == 7
        assert len(measured) == 1
        data.save()
        assert len(data.filter("shape.vertices = 3")) == 7


def test_a_set_without_shapes_has_no_such_columns_or_charts(tmp_path, user_folders):
    with open_document([write(tmp_path / "set", [{}])]) as document:
        query = query_for(document.snapshot)
        assert not [name for name in query.names() if name.startswith(("shape.", "pixel_share."))]
        assert not [title for title in layout_charts(document.snapshot.layout) if "Shape" in title]
        with pytest.raises(CuratorError, match="no column"):
            query.select("shape.area > 0")
