"""Thousands of classes or features: only the rows in sight are worked out, and they are right."""

from tests.gui.test_filtering import enter
from tests.support.datasets import detection_record, write_examples


def test_the_outline_lists_and_counts_more_than_five_thousand_labels(ui, tmp_path):
    ui.drop(write_examples(tmp_path / "many.tfrecord", [{"label": [number]} for number in range(6000)]))
    outline = ui.docks.outline.list
    ui.click_cell(outline, 5901)
    assert ui.session.record_selection.view.numbers().tolist() == [5900]
    assert outline.model().index(5901, 2).data() == "1"
    enter(ui, "label = 17")
    assert ui.docks.outline.current.title == "17"


def test_only_the_features_in_sight_are_described(ui, tmp_path):
    record = detection_record() | {f"extra/{number:04}": [number] for number in range(500)}
    ui.edit(write_examples(tmp_path / "wide.tfrecord", [record]))
    model = ui.docks.features.model
    nodes = model.node(model.index(0, 0).parent()).children
    assert 0 < sum(bool(node.text) for node in nodes) < 100
    assert model.index(432, 1).data() == "432"
