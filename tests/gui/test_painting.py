"""Painting masks with the mouse, judged by the saved file."""

import numpy as np
import pytest

from tests.gui.driver import ALT, CTRL, SHIFT
from tests.gui.saved import CAT, DOG, OBJECT, boxes, near, parsed
from tests.support.datasets import write_examples
from tests.support.masks import (
    CLASSES,
    INSTANCES,
    PALETTE,
    block,
    class_record,
    instance_record,
    opened,
    png,
)


@pytest.fixture
def edit(ui, tmp_path):
    """Opens records in the editor, and returns a function that saves and reads the first."""

    def open_records(*records):
        path = write_examples(tmp_path / "data" / "masks.tfrecord", records)
        ui.edit(path)

        def save():
            ui.save()
            return parsed(None, path)[0]

        save.path = path
        return save

    return open_records


def planes(record, name=INSTANCES):
    return [np.asarray(opened(each)) for each in record[name]]


def click_pixel(ui, x, y, **how):
    ui.click((x + 0.5, y + 0.5), **how)


def test_a_stroke_extends_the_selected_mask_with_its_box_and_area(ui, edit):
    before = instance_record()
    save = edit(before)
    original = save.path.read_bytes()
    ui.press("Tab", "B")
    bare = ui.colour_at((132, 80))
    beside, midway = ui.colour_at((126, 80)), []
    ui.drag((100, 80), (140, 80), midway=lambda: midway.append(ui.colour_at((126, 80))))
    assert midway != [beside]
    assert ui.colour_at((132, 80)) != bare
    (stroke,) = ui.session.document.history.done
    assert len(stroke.encode()) < 800
    record = save()
    cat, _ = planes(record)
    assert set(np.unique(cat)) == {0, 255} and cat[72:88, 120:142].all() and not cat[:68, 120:].any()
    assert boxes(record) == near([(20, 20, 150, 140), DOG], 1)
    assert record[OBJECT + "area"] == [np.count_nonzero(cat), 120 * 160]
    assert record[INSTANCES][1] == before[INSTANCES].values[1]
    ui.press("Ctrl+Z")
    save()
    assert save.path.read_bytes() == original


def test_the_cursor_outlines_the_pixels_that_a_click_paints(ui, edit):
    save = edit(class_record())
    ui.press("B", *"[" * 20, "]", "]")
    ui.choose("mask.square_brush")
    ui.canvas.zoom(6, ui.on_canvas((140, 100)).toPointF())
    ui.hover((140.5, 100.5))
    picture, row = ui.canvas.grab().toImage(), ui.on_canvas((140, 100.5)).y()
    white = [x for x in range(picture.width()) if picture.pixelColor(x, row).name() == "#ffffff"]
    assert white == pytest.approx([ui.on_canvas((x, 100)).x() for x in (139, 142)], abs=1)
    click_pixel(ui, 140, 100)
    assert np.array_equal(planes(save(), CLASSES)[0] == 1, block(CAT) | block((139, 99, 142, 102)))


def test_the_eraser_takes_the_mask_under_it_and_the_fill_closes_the_hole(ui, edit):
    save = edit(instance_record())
    ui.press("E")
    ui.drag((200, 100), (230, 100))
    cat, dog = planes(save())
    assert not dog[95:105, 200:230].any() and dog[120:200, 160:280].all() and cat[20:140, 20:120].all()
    ui.press("Shift+F")
    ui.click((215, 100))
    assert np.array_equal(planes(save())[1] > 0, block(DOG))


def test_shift_erases_ctrl_picks_and_esc_gives_up_a_stroke(ui, edit):
    save = edit(instance_record())
    ui.press("B")
    ui.click((200, 100), held=CTRL)
    ui.drag((200, 100), (100, 100), midway=lambda: ui.press("Esc"))
    assert not ui.window.isWindowModified()
    ui.drag((270, 30), (270, 210), held=SHIFT)
    record = save()
    assert boxes(record) == near([CAT, (160, 40, 260, 200)], 1)


def test_with_nothing_selected_a_stroke_begins_an_object_and_the_next_goes_on_with_it(ui, edit):
    save = edit(instance_record())
    ui.press("Tab", "Shift+N", "2")
    ui.drag((40, 180), (80, 180))
    ui.drag((80, 180), (80, 200))
    record = save()
    assert record[OBJECT + "class/text"] == [b"cat", b"dog", b"dog"]
    assert boxes(record)[2] == near((30, 170, 90, 210), 1)
    assert planes(record)[2][[180, 200], [40, 80]].tolist() == [255, 255]


def test_polygons_paint_and_erase(ui, edit):
    save = edit(instance_record())
    ui.press("Tab")
    for key, (left, top, right, bottom) in (("Shift+B", (100, 60, 150, 100)), ("Shift+E", (40, 40, 80, 80))):
        ui.press(key)
        for corner in ((left, top), (right, top), (right, bottom), (left, bottom)):
            ui.click(corner)
        ui.press("Return")
    expected = (block(CAT) | block((100, 60, 150, 100))) & ~block((40, 40, 80, 80))
    assert np.array_equal(planes(save())[0] > 0, expected)
    assert len(ui.session.document.history.done) == 2


def test_a_class_mask_takes_classes_and_the_ignore_value_and_keeps_its_palette(ui, edit):
    save = edit(class_record(store=lambda plane: png(plane, PALETTE)))
    ui.press("B", "7")
    ui.drag((60, 80), (200, 80))
    bar = ui.window.pages.editor.mask_bar
    assert ui.column(bar.target) == ["Class 0", "Class 1", "Class 2", "Class 7", "Ignore (255)"]
    bar.target.setFocus()
    ui.press("End", "Shift+F")
    ui.click((200, 150))
    ui.click((50, 120), held=CTRL)
    ui.click((140, 80))
    ui.press("E")
    ui.click((50, 120))
    (mask,) = map(opened, save()[CLASSES])
    assert (mask.mode, mask.getpalette()) == ("P", PALETTE)
    assert [mask.getpixel(at) for at in ((200, 150), (140, 80), (50, 120), (5, 5))] == [255, 1, 0, 0]


def test_the_brush_begins_with_the_white_of_a_black_and_white_mask(ui, edit):
    save = edit(class_record(store=lambda plane: png((plane > 0) * np.uint8(255))))
    ui.press("B")
    ui.click((140, 100))
    (mask,) = planes(save(), CLASSES)
    assert mask[100, 140] == 255 and set(np.unique(mask)) == {0, 255}


def test_pixels_can_be_taken_from_other_objects_but_not_from_locked_ones(ui, edit):
    save = edit(instance_record())
    ui.choose("mask.exclusive_masks")
    ui.press("Tab", "B")
    ui.drag((100, 80), (200, 80))
    ui.press("L", "Shift+N")
    ui.drag((100, 120), (200, 120))
    cat, dog, new = (plane > 0 for plane in planes(save()))
    assert np.array_equal(dog, block(DOG) & ~cat & ~new)
    assert cat[80, 200] and cat[120, 100] and new[120, 100] and new[120, 200]


def test_with_nothing_selected_a_polygon_erases_from_every_object(ui, edit):
    save = edit(instance_record())
    ui.press("Shift+E")
    for corner in ((100, 10), (200, 10), (200, 210), (100, 210), (100, 10)):
        ui.click(corner)
    assert boxes(save()) == near([(20, 20, 100, 140), (200, 40, 280, 200)], 0.01)


def test_a_value_that_the_mask_cannot_hold_is_refused(ui, edit):
    edit(class_record())
    ui.press("B")
    ui.window.pages.editor.mask_bar.value.setValue(300)
    ui.answer("OK").click((140, 100))
    assert "cannot hold the value 300" in ui.last_message and not ui.window.isWindowModified()


def test_a_locked_object_is_not_painted(ui, edit):
    edit(instance_record())
    ui.press("Tab", "L", "B")
    ui.answer("OK").click((140, 100))
    assert "locked" in ui.last_message and not ui.window.isWindowModified()


def test_a_mask_moves_with_its_object_unless_alt_is_held(ui, edit):
    save = edit(instance_record())
    ui.press("Tab", "Shift+Down")
    ui.drag((200, 100), (210, 110), held=ALT)
    cat, dog = planes(save())
    assert np.array_equal(cat > 0, block((20, 30, 120, 150))) and np.array_equal(dog > 0, block(DOG))


@pytest.mark.parametrize("record", [instance_record, class_record])
def test_opacity_and_outlines_change_only_the_display(ui, edit, record):
    edit(record())
    ui.press("B")
    tinted = ui.colour_at((70, 80))
    ui.press("Shift+O")
    bare = ui.colour_at((70, 80))
    ui.press("Shift+O")
    ui.set_slider("Mask opacity", 0)
    assert ui.colour_at((70, 80)) == bare != tinted
    ui.set_slider("Mask opacity", 100)
    assert ui.colour_at((70, 80)).name() == "#f0e442" and not ui.window.isWindowModified()


def test_thumbnails_and_crops_show_masks(ui, edit):
    from curator.gui.render.thumbnails import make_crop, make_thumbnail

    edit(instance_record(), instance_record() | {INSTANCES: [png(np.zeros((240, 320), np.uint8))] * 2})
    snapshot = ui.session.snapshot
    masked, bare = (make_thumbnail(snapshot, n, 160, 1).image.pixelColor(35, 60) for n in (0, 1))
    assert masked != bare
    masked, bare = (make_crop(snapshot, n, 1, 100, 2).image.pixelColor(130, 160) for n in (0, 1))
    assert masked != bare


def test_records_without_masks_show_no_mask_control(ui, pets):
    ui.edit(pets)
    ui.press("B")
    editor = ui.window.pages.editor
    assert not editor.mask_bar.isVisible() and ui.window.commands["tool.brush"] not in editor.tools.actions()


def test_a_hidden_class_does_not_tint_thumbnails(ui, edit):
    from curator.gui.render.thumbnails import make_thumbnail

    edit(class_record(), class_record(store=lambda plane: png(plane * (plane != 1))))
    snapshot = ui.session.snapshot
    without_first = make_thumbnail(snapshot, 1, 160, 1).image
    assert make_thumbnail(snapshot, 0, 160, 1).image != without_first
    assert make_thumbnail(snapshot, 0, 160, 1, {1}).image == without_first
