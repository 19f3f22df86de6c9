"""The Findings panel, fixes, duplicates and Find Similar, on the sample dataset."""

import shutil

import pytest

from curator.layouts.image import pixels
from curator.sample import FAULTS, write_sample
from tests.gui import screenshots
from tests.gui.dialogs import fill, form, press_button
from tests.support.datasets import payloads, picture, write_examples

FAULTY = {check: [number for number in FAULTS if FAULTS[number] == check] for check in FAULTS.values()}


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    return write_sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture
def sample(drawn, tmp_path):
    return shutil.copytree(drawn.parent, tmp_path / "data") / drawn.name


@pytest.fixture
def checked(ui, sample):
    ui.drop(sample)
    ui.press("F7")
    return ui


def choose(ui, name):
    from curator.audit import CHECKS

    ui.click_cell(ui.docks.findings.checks, CHECKS[name].title)


def applying(ui, scope=None):
    def answer(dialog):
        if scope:
            fill(dialog, "For", scope)
        ui.wait_until(lambda: dialog.is_idle)
        press_button(dialog, "Apply")

    return answer


def test_clicking_a_check_filters_the_grid_and_thumbnails_are_badged(checked):
    from curator.gui.browse.badges import badges

    for name, records in FAULTY.items():
        choose(checked, name)
        assert sorted(checked.session.record_selection.view.numbers().tolist()) == records
    assert [badge.icon for badge in badges(checked.session, FAULTY["box-reversed"][0])] == ["error"]
    assert not badges(checked.session, 0)


def test_a_key_goes_to_the_next_finding_and_its_fix_clears_it(checked, saved):
    ui, (number,) = checked, FAULTY["box-reversed"]
    ui.press("J")
    (index,) = ui.session.object_selection.selected
    assert (ui.page, ui.session.shown.number) == ("editor", number)
    assert (ui.annotation.boxes[index, 2:] < ui.annotation.boxes[index, :2]).any()
    assert ui.window.pages.editor.notice.isVisible()
    ui.answer(applying(ui)).press("Ctrl+Return")
    assert "box-reversed" not in ui.session.findings.counts()
    ui.press("Ctrl+Z")
    assert ui.session.findings.records("box-reversed").tolist() == [number]
    ui.press("Ctrl+Y")
    record = saved()[number]
    for axis in "xy":
        assert record[f"image/object/bbox/{axis}min"][index] < record[f"image/object/bbox/{axis}max"][index]


def test_an_edit_by_hand_is_checked_again(checked):
    ui = checked
    ui.press("Ctrl+3", "Tab", "Ctrl+C", "Ctrl+V")
    assert [finding.check for finding in ui.session.findings.of_record(0)] == ["box-duplicate"]


def test_fix_all_is_one_step_and_the_saved_file_has_no_errors(checked, sample):
    ui = checked
    ui.answer(applying(ui)).choose("fix.all")
    assert len(ui.session.document.history.done) == 1
    ui.answer("Save").save()
    assert len(payloads(sample)) < 48
    assert ui.session.findings.total("error") == 0


def test_fix_all_leaves_a_conflict_of_labels_to_a_person(ui, tmp_path):
    rows = [(0, 1), (0, 2), (1, 1), (1, 1)]
    records = [{"image": pixels.encode(picture(32, 32, seed)), "label": label} for seed, label in rows]
    ui.drop(write_examples(tmp_path / "train.record", records))
    ui.press("F7")
    assert "there is no label map" in ui.window.docks.findings.not_checked.text()
    ui.answer(applying(ui)).choose("fix.all")
    assert ui.session.snapshot.dropped.tolist() == [3]
    assert ui.session.findings.records("labels-conflict").tolist() == [0, 1]


def test_a_dismissed_finding_stays_dismissed_in_a_later_window(checked, launch, sample):
    choose(checked, "box-outside")
    checked.press("I")
    assert "box-outside" not in checked.session.findings.counts()
    checked.crash()
    ui = launch()
    ui.drop(sample)
    ui.press("F7")
    assert "box-outside" not in ui.session.findings.counts()
    ui.choose("dismiss.undo")
    assert "box-outside" in ui.session.findings.counts()


def test_duplicates_are_compared_and_all_but_the_best_dropped(checked):
    ui = checked
    choose(ui, "duplicate-exact")
    (group,) = ui.session.findings.groups("duplicate-exact")

    def answer(dialog):
        ui.wait_until(lambda: dialog.is_idle)
        press_button(dialog, "Keep the Best, Drop the Rest")

    ui.answer(answer).choose("compare")
    assert ui.session.snapshot.dropped.tolist() == group[1:].tolist()
    assert "duplicate-exact" not in ui.session.findings.counts()


def test_find_similar_puts_the_twin_first(ui, sample):
    one, twin = FAULTY["duplicate-exact"]
    ui.drop(sample)
    ui.click_record(one)
    ui.press("Ctrl+Shift+F")
    assert ui.session.record_selection.view.numbers(0, 2).tolist() == [one, twin]


def test_find_similar_leaves_the_focus_in_a_filter_that_is_being_typed(ui, sample):
    ui.drop(sample)
    ui.press("Ctrl+Shift+F", "/", wait=False)
    ui.settle()
    assert ui.window.workspace.query_state.filter.subset is not None
    assert ui.window.filter_bar.condition.hasFocus()


def test_images_that_leak_from_another_dataset_are_found(ui, sample, tmp_path):
    from curator.containers import write_tfrecord

    write_tfrecord(training := tmp_path / "train.tfrecord", payloads(sample)[2:4])
    ui.drop(sample)
    ui.answer(form({"Dataset": str(training)})).choose("check.leaks")
    (leak,) = [name for name in ui.session.findings.counts() if "leak" in name]
    assert ui.session.findings.records(leak).tolist() == [2, 3]


def test_the_report_is_saved(checked, tmp_path):
    checked.answer(tmp_path / "report.html").choose("check.report")
    assert "box-reversed" in (tmp_path / "report.html").read_text()


def test_the_manuals_walk_through_can_be_followed(ui, sample):
    taken = []
    screenshots.walk(ui, sample, lambda name, widget: taken.append(f"{name}.png"))
    assert sorted(taken) == sorted(path.name for path in screenshots.IMAGES.iterdir())
    assert "cat" not in ui.session.snapshot.frame(24).annotation.names
