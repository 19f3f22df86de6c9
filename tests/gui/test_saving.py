import os
import threading
from contextlib import contextmanager

import pytest

from tests.gui.saved import CAT, DOG, boxes, near, parsed, write_pets
from tests.support.documents import tree
from tests.support.faults import in_use
from tests.support.systems import replace_open_file


@pytest.fixture
def tf(request):
    """TensorFlow if there is one. Saving must also be tested under Wine, where there is none."""
    return None if os.environ.get("CURATOR_TEST_WITHOUT_TENSORFLOW") else request.getfixturevalue("tf")


@pytest.fixture(autouse=True)
def original(ui, pets):
    """The file's bytes. In the window, its first cat has been deleted."""
    ui.edit(pets)
    ui.press("Tab", "Del")
    return pets.read_bytes()


@contextmanager
def busy_writer(ui):
    """Writes that begin meanwhile have to wait."""
    free = threading.Event()
    job = ui.session.jobs.start("Another write", lambda progress: free.wait(), writes=True)
    ui.session.jobs.forget(job)
    try:
        yield
    finally:
        free.set()
    ui.settle()


def test_edits_and_their_history_come_back_after_a_crash(ui, launch, pets, tf):
    ui.press("Tab", "Del")
    ui.crash()
    ui = launch()
    ui.answer("Restore").drop(pets)
    assert "2 unsaved edits" in ui.last_message
    ui.press("Ctrl+Z")
    ui.save()
    assert boxes(parsed(tf, pets)[0]) == near([DOG])


def test_a_second_window_is_read_only_until_the_first_lets_go(ui, launch, pets, tf):
    second = launch()
    second.edit(pets)
    assert "read-only" in second.window.windowTitle()
    second.drag((35, 125), (60, 150))
    second.press("Del", "X", "M", "2")
    assert not second.window.isWindowModified()
    ui.answer("Discard").press("Ctrl+W")
    second.answer("Replace").drop(pets)
    second.press("Tab", "Tab", "Del")
    second.save()
    assert boxes(parsed(tf, pets)[0]) == near([CAT])


def test_save_as_leaves_the_original_and_goes_on_in_the_copy(ui, pets, original, tf):
    ui.press("D", "Space")
    ui.answer(copy := pets.with_name("copy.tfrecord")).press("Ctrl+Shift+S")
    assert ui.window.windowTitle().startswith("copy.tfrecord")
    assert (ui.session.shown.number, ui.window.commands["reviewed"].isChecked()) == (1, True)
    assert boxes(parsed(tf, copy)[0]) == near([DOG])
    assert pets.read_bytes() == original


def test_a_cancelled_save_leaves_no_trace_and_keeps_the_edits(ui, tmp_path, saved):
    before = tree(tmp_path)
    with busy_writer(ui):
        ui.press("Ctrl+S", wait=False)
        ui.wait_until(ui.window.status.cancel.isVisible)
        ui.window.status.cancel.click()
    assert tree(tmp_path) == before
    assert boxes(saved()[0]) == near([DOG])


def test_editing_goes_on_during_a_save(ui, pets, saved, tf):
    with busy_writer(ui):
        ui.press("Ctrl+S", "Tab", "Del", wait=False)
    assert boxes(parsed(tf, pets)[0]) == near([DOG])
    assert len(boxes(saved()[0])) == 0


def test_a_source_that_another_program_changed_is_not_overwritten(ui, pets, tmp_path, tf):
    replace_open_file(write_pets(tmp_path, "theirs", count=1), pets)
    theirs = pets.read_bytes()
    ui.answer("Save As…", copy := pets.with_name("mine.tfrecord")).press("Ctrl+S")
    assert pets.read_bytes() == theirs
    assert [len(boxes(record)) for record in parsed(tf, copy)] == [1, 2, 2]


def test_a_file_in_use_keeps_the_edits_for_another_try(ui, pets, original, saved):
    with in_use(pets):
        ui.answer("Try Again", "Cancel").press("Ctrl+S")
    assert pets.read_bytes() == original
    assert boxes(saved()[0]) == near([DOG])


def test_quitting_with_unsaved_edits_asks_first(ui, pets, tf):
    ui.answer("Cancel").press("Ctrl+Q")
    assert not ui.is_closed
    ui.answer("Save").press("Ctrl+Q")
    ui.wait_until(lambda: ui.is_closed)
    assert boxes(parsed(tf, pets)[0]) == near([DOG])


def test_discarded_edits_are_not_offered_again(ui, launch, pets, original):
    ui.answer("Discard").press("Ctrl+Q")
    ui = launch()
    ui.drop(pets)
    assert (ui.window.isWindowModified(), pets.read_bytes()) == (False, original)


@pytest.mark.parametrize(("answers", "left"), [(["Wait"], [DOG]), (["Stop It", "Discard"], [CAT, DOG])])
def test_quitting_during_a_write_asks_first(ui, pets, tf, answers, left):
    with busy_writer(ui):
        ui.answer(*answers).press("Ctrl+S", "Ctrl+Q", wait=False)
        assert not ui.is_closed
    ui.wait_until(lambda: ui.is_closed)
    assert boxes(parsed(tf, pets)[0]) == near(left)
