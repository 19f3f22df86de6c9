"""Thousands of classes or features: only the rows in sight are worked out, and they are right."""

from PySide6.QtCore import Qt

from curator.gui.state.view_state import ChosenClass
from tests.gui.dialogs import form
from tests.gui.test_filtering import enter
from tests.support import recordio
from tests.support.datasets import detection_record, write_examples


def test_the_outline_lists_and_counts_more_than_five_thousand_labels(ui, tmp_path):
    ui.drop(write_examples(tmp_path / "many.tfrecord", [{"label": [number]} for number in range(6000)]))
    outline = ui.docks.outline.list
    ui.click_cell(outline, 5901)
    assert ui.session.record_selection.view.numbers().tolist() == [5900]
    assert outline.model().index(5901, 2).data() == "1"
    enter(ui, "label = 17")
    assert ui.window.workspace.view.chosen_class == ChosenClass(17, is_label=True)


def test_one_of_many_identities_is_found_merged_and_saved(ui, tmp_path):
    path = recordio.write_faces(tmp_path / "faces" / "train.rec", list(range(1200)))
    ui.drop(path)
    outline = ui.docks.outline
    outline.search.setText("1150")
    ui.settle()
    ui.click_cell(outline.list, 1)
    assert ui.session.record_selection.view.numbers().tolist() == [1150]
    ui.answer(form({"Into": "1199"})).choose("class.merge")
    assert outline.list.model().index(1, 2).data() == "0"
    ui.answer("OK").save()
    identities = recordio.read_faces(path)
    assert 1150 not in identities
    assert identities[1199] == [recordio.face(1150), recordio.face(1199)]


def wide_record(count):
    return detection_record() | {f"extra/{number:04}": [number] for number in range(count)}


def test_an_edit_changes_the_features_values_without_making_their_rows_anew(ui, tmp_path):
    ui.edit(write_examples(tmp_path / "wide.tfrecord", [wide_record(500)]))
    model = ui.docks.features.model
    assert model.index(432, 1).data() == "432"
    resets = []
    model.modelReset.connect(lambda: resets.append(True))
    left_edges = model.find(("image/object/bbox/xmin",)).siblingAtColumn(1)
    before = left_edges.data()
    ui.session.object_selection.select([0])
    ui.press("Right")
    assert not resets
    assert left_edges.data() != before
    assert left_edges.data(Qt.ItemDataRole.ForegroundRole) is not None
    assert model.index(432, 1).data(Qt.ItemDataRole.ForegroundRole) is None
    ui.press("Ctrl+Z")
    assert left_edges.data() == before


def test_the_table_has_a_column_for_every_feature(ui, tmp_path):
    record = wide_record(500)
    ui.drop(write_examples(tmp_path / "wide.tfrecord", [record, record]))
    ui.choose("page.table")
    model = ui.window.pages.table.model()
    headings = [model.headerData(column, Qt.Orientation.Horizontal) for column in range(model.columnCount())]
    assert headings == ["Record", *sorted(record)]
    assert model.index(1, headings.index("extra/0499")).data() == "499"
