"""What a model said shows in the sort box, the charts and the thumbnails, and is offered again later."""

import shutil
import threading

from PySide6.QtCore import Qt

from curator import folders
from curator.audit import run
from curator.charts import derived_charts
from curator.document import Edit
from curator.document.operations import Drop
from curator.gui.commands import embeddings
from curator.gui.render.thumbnails import make_thumbnail
from tests.gui.dialogs import press_button
from tests.gui.test_model_data_follows import labelled, mean_ap, predicted, suspects  # noqa: F401
from tests.support.embedded import WRONG, write_labelled

OFFER = "remembered models"


def use_again(ui):
    press_button(ui.window.banners, "Use Them Again")
    ui.settle()


def reopen(ui, path):
    ui.press("Ctrl+W")
    ui.drop(path)


def listed(ui):
    return ui.session.record_selection.view.numbers().tolist()


def test_scores_come_back_after_a_save_that_renumbers(ui, labelled):  # noqa: F811
    ui.session.apply(Edit.on("Drop", 0, Drop()))
    ui.answer("Save").save()
    reopen(ui, labelled)
    assert "vectors.npy" in ui.banners[OFFER]
    assert not ui.session.snapshot.attachments
    use_again(ui)
    assert suspects(ui) == [number - 1 for number in WRONG]
    assert OFFER not in ui.banners

    ui.choose("model.forget")
    reopen(ui, labelled)
    assert OFFER not in ui.banners


def test_predictions_come_back_with_a_set_that_was_saved(ui, predicted):  # noqa: F811
    ui.press("Ctrl+3", "Y")
    before = mean_ap(ui)
    ui.save()
    reopen(ui, predicted)
    use_again(ui)
    assert mean_ap(ui) == before
    assert ui.session.document.model_objects(0, ui.session.snapshot.frame(0)) == [1]


def test_nothing_is_offered_for_files_that_have_changed(ui, labelled):  # noqa: F811
    ui.press("Ctrl+W")
    labelled.write_bytes(labelled.read_bytes() * 2)
    ui.drop(labelled)
    assert OFFER not in ui.banners


def test_results_that_have_left_the_cache_are_refused(ui, labelled):  # noqa: F811
    reopen(ui, labelled)
    shutil.rmtree(folders.cache("attached"))
    use_again(ui.answer("OK"))
    assert "have left the cache" in ui.last_message


def test_the_sort_box_names_the_order_of_the_suspects(ui, labelled):  # noqa: F811
    bar = ui.window.filter_bar
    worst_first = listed(ui)
    assert bar.order.currentText() == "Worst first"
    ui.click_on(bar.direction)
    assert listed(ui) == worst_first[::-1]
    bar.order.setCurrentText("Record order")
    bar.order.activated.emit(bar.order.currentIndex())
    ui.settle()
    assert listed(ui) == sorted(worst_first)
    ui.click_on(bar.subset)
    assert bar.order.findText("Worst first") == -1


def test_the_doubt_has_a_chart_whose_bars_filter(ui, labelled):  # noqa: F811
    query = ui.window.workspace.query_state.query
    bars = derived_charts(query)["doubt.score"](query, "")
    upper_half = bars.condition(len(bars.totals) // 2, len(bars.totals) - 1)
    assert query.select(upper_half).tolist() == WRONG


def test_every_chart_of_predictions_counts_something(ui, predicted):  # noqa: F811
    query = ui.window.workspace.query_state.query
    totals = {title: measure(query, "").totals.sum() for title, measure in derived_charts(query).items()}
    assert totals["eval.doubt"] == totals["eval.misses"] == 12
    assert totals["prediction.score"] == totals["prediction.outcome"] == 24


def test_thumbnails_show_the_predictions_that_the_editor_shows(ui, predicted):  # noqa: F811
    grid = ui.window.pages.grid

    def has_dashes():
        ui.press("Ctrl+1")
        ui.wait_until(lambda: grid.thumbnails.thumbnail(0) and grid.thumbnails.cache.is_idle)
        return (
            grid.thumbnails.thumbnail(0).image != make_thumbnail(ui.session.snapshot, 0, grid.side, 1).image
        )

    assert has_dashes()
    width = grid.columnWidth(0)
    ui.window.workspace.prediction_state.set_confidence(0.92)
    assert grid.columnWidth(0) == width
    assert has_dashes()
    ui.press("Ctrl+3", "Shift+Y")
    assert not has_dashes()


def test_an_accepted_object_has_a_star_that_save_as_keeps(ui, predicted):  # noqa: F811
    table = ui.docks.objects.list

    def stars():
        cells = (table.model().index(row, 4) for row in range(table.model().rowCount()))
        return [bool(cell.data(Qt.ItemDataRole.ToolTipRole)) for cell in cells]

    ui.press("Ctrl+3")
    assert table.isColumnHidden(4)
    ui.press("Y")
    assert not table.isColumnHidden(4)
    assert stars() == [False, True]
    ui.answer(predicted.with_name("copy.tfrecord")).press("Ctrl+Shift+S")
    assert ui.session.document.dataset.name == "copy.tfrecord"
    assert stars() == [False, True]


def test_suspects_can_be_fixed_while_the_images_are_still_being_checked(ui, tmp_path, monkeypatch):
    dataset, vectors = write_labelled(tmp_path)
    ui.drop(dataset)
    may_go_on = threading.Event()
    request = run.AuditRequest
    monkeypatch.setattr(run, "AuditRequest", lambda *parts: may_go_on.wait() and request(*parts))
    try:
        embeddings.read(ui.window.context, vectors)
        ui.wait_until(lambda: sorted(listed(ui)) == WRONG)
        worst = listed(ui)[0]
        ui.press("J", wait=False)
        ui.wait_until(lambda: ui.session.shown and ui.session.shown.number == worst)
        ui.press("Y", wait=False)
        assert ui.session.snapshot.changed.tolist() == [worst]
    finally:
        may_go_on.set()
    ui.settle()
    assert worst not in ui.session.findings.records("label-suspect")
