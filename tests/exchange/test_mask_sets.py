"""Sets whose masks are files: Pascal VOC's, folders of masks, and COCO panoptic."""

import io
import json
import shutil

import numpy as np
import pytest
from PIL import Image

from curator.cli import main
from curator.containers import SourceChanged
from curator.geometry import Box, Mask
from curator.layouts.shapes.masks import class_mask
from curator.opening import open_document
from curator.save.in_place import save
from tests.support.documents import drop, tree
from tests.support.sets import SIDES, assert_refused, edit

SIZE = (100, 80)
PALETTE = np.random.default_rng(0).integers(0, 256, 768, np.uint8).tobytes()
XML = "<annotation>" + "".join(f"<object><name>{name}</name>{SIDES}</object>" for name in ("cat", "dog"))
XML += "</annotation>"


def plane_of(*values):
    """Make a mask with a square of 10 by 10 pixels for each value."""
    plane = np.zeros(SIZE[::-1], np.int32)
    for at, value in enumerate(values):
        plane[10:20, 20 * at : 20 * at + 10] = value
    return plane


def write_mask(path, plane, mode="P", **options):
    image = Image.fromarray(plane.astype({"I;16": np.uint16, "1": bool}.get(mode, np.uint8)))
    if mode == "P":
        image.putpalette(PALETTE[: 3 << options.get("bits", 8)])
    path.parent.mkdir(parents=True, exist_ok=True)
    image.convert(image.mode if mode != "RGB" else mode).save(path, **options)


def numbers(path):
    with Image.open(path) as image:
        return np.asarray(image)


def form(path):
    with Image.open(path) as image:
        return image.format, image.mode, image.getpalette(), image.format == "PNG" and path.read_bytes()[24]


def classes_of(document, number=0):
    frame = document.snapshot.frame(number)
    return class_mask(frame.layout.masks, frame.record, SIZE)


def masks_of(document, number=0):
    annotation = document.snapshot.frame(number).annotation
    return [annotation.shape(at, Mask).in_image(SIZE) for at in range(len(annotation))]


def run(monkeypatch, *words):
    monkeypatch.setattr("sys.argv", ["curator", *map(str, words)])
    with pytest.raises(SystemExit) as stopped:
        main()
    assert not stopped.value.code


@pytest.fixture
def voc(make, folder):
    def voc(texts, objects=(1, 2, 255)):
        write_mask(folder / "SegmentationClass/a.png", plane_of(8, 12, 255))
        write_mask(folder / "SegmentationObject/a.png", plane_of(*objects))
        return make("JPEGImages/a.jpg JPEGImages/b.jpg", texts)

    return voc


WITH_XML = {"Annotations/a.xml": XML, "Annotations/b.xml": XML}


@pytest.mark.parametrize(
    ("name", "mode", "options", "top"),
    [
        ("a.png", "P", {}, 256),
        ("a.png", "P", {"bits": 2}, 4),
        ("a.png", "L", {}, 256),
        ("a_mask.png", "I;16", {}, 60_000),
        ("a.png", "1", {}, 2),
        ("a.png", "RGB", {}, 256),
        ("a.tif", "L", {}, 256),
        ("a.bmp", "P", {}, 256),
    ],
)
def test_a_painted_mask_keeps_its_form(make, folder, name, mode, options, top):
    random = np.random.default_rng(top)
    plane = plane_of(*random.integers(1, top, 3))
    path = folder / "masks/train" / name
    write_mask(path, plane, mode, **options)
    document = make("images/train/a.jpg")
    before = form(path)
    for _ in range(3):
        assert np.array_equal(classes_of(document), plane)
        x, y = random.integers(0, 70, 2)
        plane = plane.copy()
        plane[y : y + 9, x : x + 9] = random.integers(1, top)
        edit(document, 0, "set_class_mask", plane)
        save(document)
        assert form(path) == before
        assert np.array_equal(np.atleast_3d(numbers(path))[..., 0], plane)


def test_a_value_that_the_file_cannot_hold_is_refused(make, folder):
    write_mask(folder / "masks/a.png", plane_of(1), "1")
    document = make("images/a.jpg")
    edit(document, 0, "set_class_mask", plane_of(2))
    assert_refused(document, folder, "cannot hold the value 2")


def test_a_lossy_mask_is_not_saved(make, folder):
    write_mask(folder / "masks/a.jpg", plane_of(1), "L")
    document = make("images/a.jpg")
    edit(document, 0, "set_class_mask", plane_of(2))
    assert_refused(document, folder, "exact values")


def test_masks_may_lie_beside_their_images(make, folder):
    write_mask(folder / "train/a_mask.png", plane_of(3), "L")
    document = make("train/a.jpg")
    assert len(document.snapshot.dataset) == 1
    assert np.array_equal(classes_of(document), plane_of(3))


@pytest.mark.parametrize(
    "photos", ["mask/a.jpg no_mask/a.jpg", "images/a.jpg masks/b.jpg", "a.jpg a_mask.jpg b.jpg"]
)
def test_photos_that_only_sound_like_masks_stay_photos(make, photos):
    assert make(photos).snapshot.dataset.imported.title == "Images"


def test_a_mask_that_another_program_changed_is_noticed(voc, folder):
    document = voc(WITH_XML)
    write_mask(folder / "SegmentationClass/a.png", plane_of(1))
    source = document.snapshot.dataset.sources[0]
    assert not source.is_unchanged()
    with pytest.raises(SourceChanged):
        source.read(0)


def test_records_hold_grey_masks_and_the_challenge_numbers_its_classes(voc):
    frame = voc(WITH_XML).snapshot.frame(0)
    with Image.open(io.BytesIO(frame.record[frame.layout.masks.classes].values[0])) as image:
        assert image.mode == "L" and np.array_equal(image, plane_of(8, 12, 255))
    assert [each.class_id for each in frame.annotation.instances] == [8, 12]


def test_a_first_mask_takes_the_palette_of_the_others(voc, folder):
    document = voc(WITH_XML)
    edit(document, 1, "set_class_mask", plane_of(8))
    save(document)
    assert form(folder / "SegmentationClass/b.png") == form(folder / "SegmentationClass/a.png")
    assert np.array_equal(numbers(folder / "SegmentationClass/b.png"), plane_of(8))


def test_object_numbers_follow_the_xml(voc, folder):
    document = voc(WITH_XML)
    edit(document, 0, "delete", [0])
    edit(document, 0, "add_object", Mask(plane_of(0, 0, 0, 1) > 0), 8)
    save(document)
    assert np.array_equal(numbers(folder / "SegmentationObject/a.png"), plane_of(0, 1, 255, 2))
    assert np.array_equal(numbers(folder / "SegmentationClass/a.png"), plane_of(8, 12, 255))


def test_without_xml_objects_keep_their_numbers_and_have_their_pixels_class(voc, folder):
    document = voc({}, objects=(3, 7, 255))
    assert [each.class_id for each in document.snapshot.frame(0).annotation.instances] == [8, 12]
    grown = plane_of(0, 1) > 0
    grown[20:22, 20:30] = True
    edit(document, 0, "set_shape", 1, Mask(grown))
    edit(document, 0, "delete", [0])
    save(document)
    assert np.array_equal(numbers(folder / "SegmentationObject/a.png"), plane_of(0, 0, 255) + 7 * grown)
    edit(document, 0, "add_object", Mask(plane_of(0, 0, 0, 1) > 0), 8)
    assert_refused(document, folder, "paint the class mask")
    edit(document, 0, "set_class_mask", plane_of(8, 12, 255, 8))
    save(document)
    assert numbers(folder / "SegmentationObject/a.png")[10, 60] == 8


def test_overlapping_objects_are_refused(voc, folder):
    document = voc(WITH_XML)
    edit(document, 0, "set_shape", 0, Mask(plane_of(1, 1) > 0))
    assert_refused(document, folder, "overlap")


@pytest.mark.parametrize("texts", [WITH_XML, {}])
def test_a_dropped_image_takes_its_masks_along(voc, folder, texts):
    write_mask(folder / "SegmentationClass/b.png", plane_of(8))
    document = voc(texts | {"ImageSets/Segmentation/train.txt": "a\nb\n"})
    document.apply(drop([0]))
    save(document)
    assert not [name for name in map(str, tree(folder)) if "/a." in name and "dropped" not in name]
    assert (folder / "ImageSets/Segmentation/train.txt").read_text() == "b\n"


@pytest.mark.parametrize("texts", [WITH_XML, {}])
@pytest.mark.parametrize("format_", ["voc", "masks", "tfrecord"])
def test_exports_keep_the_masks(voc, folder, tmp_path, monkeypatch, texts, format_):
    document = voc(texts)
    run(monkeypatch, "export", folder, "--format", format_, "--allow-loss", "-o", tmp_path / "out")
    with open_document([tmp_path / "out"]) as copy:
        assert np.array_equal(classes_of(copy), plane_of(8, 12, 255))
        assert np.array_equal(masks_of(copy), [] if format_ == "masks" else masks_of(document))


def test_panoptic_segments_are_masks(make, folder):
    ids = plane_of(70_000, 5)
    (folder / "panoptic_val").mkdir(parents=True)
    colours = np.dstack([ids & 255, ids >> 8 & 255, ids >> 16]).astype(np.uint8)
    Image.fromarray(colours).save(folder / "panoptic_val/a.png")
    segments = [{"id": id_, "category_id": 1, "bbox": [0, 10, 10, 10]} for id_ in (70_000, 5)]
    data = {
        "images": [{"id": 1, "file_name": "a.jpg", "padding": " " * 70_000}],
        "annotations": [{"image_id": 1, "file_name": "a.png", "segments_info": segments}],
        "categories": [{"id": 1, "name": "sky"}],
    }
    document = make("val/a.jpg", {"panoptic_val.json": json.dumps(data)})
    assert np.array_equal(masks_of(document), [ids == 70_000, ids == 5])
    assert document.snapshot.frame(0).record["image/format"].values[0] == b"jpeg"


def stamps_of(folder):
    with open_document([folder]) as document:
        return document.snapshot.dataset.fingerprint


def test_a_set_is_known_by_its_masks_pixels_wherever_it_lies(make, folder, tmp_path):
    path = folder / "masks/a.bmp"
    write_mask(path, plane_of(1))
    before = make("images/a.jpg").snapshot.dataset.fingerprint
    copy = shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copyfile)
    assert stamps_of(copy) == before
    write_mask(path, plane_of(2))
    assert path.stat().st_size == (copy / "masks/a.bmp").stat().st_size
    assert stamps_of(folder) != before


@pytest.mark.parametrize("format_", ["voc", "tfrecord"])
def test_numbers_beyond_the_xml_are_named(voc, folder, tmp_path, monkeypatch, capsys, format_):
    document = voc(WITH_XML, objects=(1, 2, 255, 3, 9))
    assert [note for note in document.imported.notes if "a.png (3" in note and "9" in note]
    run(monkeypatch, "export", folder, "--format", format_, "--dry-run", "-o", tmp_path / "out")
    assert "no object of the XML file" in capsys.readouterr().out


def test_numbers_that_the_xml_has_need_no_note(voc):
    assert not [note for note in voc(WITH_XML).imported.notes if "left out" in note]


def test_a_new_box_does_not_take_a_number_beyond_the_xml(voc, folder):
    document = voc(WITH_XML, objects=(1, 2, 3))
    edit(document, 0, "add_object", Box(60, 40, 90, 70), 8)
    assert_refused(document, folder, "more objects than its XML")


def test_a_class_mask_of_another_size_gives_objects_no_class(make, folder):
    write_mask(folder / "SegmentationClass/a.png", plane_of(8, 12)[:40, :50])
    write_mask(folder / "SegmentationObject/a.png", plane_of(1, 2))
    document = make("JPEGImages/a.jpg")
    assert [note for note in document.imported.notes if "differ in size" in note]
    assert not {8, 12}.intersection(document.snapshot.frame(0).annotation.classes)


@pytest.mark.parametrize("format_", ["voc", "tfrecord"])
@pytest.mark.parametrize(
    ("options", "values"),
    [
        (["--remap-classes", "cat=dog"], (12, 12)),
        (["--remap-classes", "8=12,12=8"], (12, 8)),
        (["--remap-classes", "bus=car", "--renumber-classes"], (7, 11)),
    ],
)
def test_class_masks_follow_new_class_ids(voc, folder, tmp_path, monkeypatch, format_, options, values):
    voc(WITH_XML)
    run(monkeypatch, "export", folder, "--format", format_, *options, "--allow-loss", "-o", tmp_path / "out")
    with open_document([tmp_path / "out"]) as copy:
        assert np.array_equal(classes_of(copy), plane_of(*values, 255))
        assert tuple(copy.snapshot.frame(0).annotation.classes) == values


@pytest.mark.parametrize("format_", ["yolo-seg", "yolo-obb"])
def test_yolo_outlines_warn_of_masks_and_count_from_0(voc, folder, tmp_path, monkeypatch, capsys, format_):
    voc(WITH_XML)
    command = ["export", folder, "--format", format_, "--renumber-classes", "-o", tmp_path / "out"]
    run(monkeypatch, *command, "--dry-run")
    assert "cannot hold a mask's" in capsys.readouterr().out
    run(monkeypatch, *command, "--allow-loss")
    lines = (tmp_path / "out/labels/train/a.txt").read_text().splitlines()
    assert [line.split()[0] for line in lines] == ["7", "11"]
