"""Files that could be read in more than one way, and what is left out."""

import io
import json
import pickle

import pytest
from PIL import Image

import curator
from curator.errors import Ambiguous, CuratorError, Remedy
from curator.geometry import Box
from curator.layouts.label_maps import read_label_map
from curator.opening import open_document
from curator.save.in_place import save
from tests.support.exchange import objects, opened
from tests.support.refusals import refused_with
from tests.support.sets import AMBIGUOUS_LINES, LINE, edit, labelme, text

SIZE = (100, 80)
FACE = "0 0.5 0.5 0.4 0.5 0.42 0.4 0.58 0.4 0.5 0.5 0.44 0.62 0.56 0.62\n"


def notes(document):
    return " ".join(document.imported.notes)


@pytest.mark.parametrize(
    ("lines", "kind", "box"),
    [
        ("0 .6 .7 .8 .6 .9 .65 1 .8 .7 1\n1 .1 .1 .3 .1 .3 .3 .1 .3", "outline", [60, 48, 100, 80]),
        (FACE + "0 .1 .1 .1 .1" + " -1" * 10, "face", [30, 20, 70, 60]),
        ("0 .5 .5 .4 .5 .4 .4 2 0 0 0", "pose", [30, 20, 70, 60]),
        ("0 .5 .25 .7 .5 .5 .75 .3 .5", "rotated", [30, 20, 70, 60]),
        ("0 .5 .5 .4 .5 .9", None, [30, 20, 70, 60]),
    ],
)
def test_yolo_lines_are_decided_for_the_set(lay_out, lines, kind, box):
    (frame,), document = opened(lay_out({"a.txt": lines, "a.png": SIZE}))
    assert (document.imported.yolo_lines, objects(frame)[0][1]) == (kind, box)


def test_lines_that_fit_two_kinds_need_a_choice(lay_out):
    folder = lay_out({"a.txt": AMBIGUOUS_LINES, "a.png": SIZE})
    with refused_with(Remedy.YOLO_LINES, "pose or outline", Ambiguous):
        opened(folder)
    with pytest.raises(CuratorError, match="cannot be “round”"):
        opened(folder, yolo_lines="round")
    for kind, box in {"pose": [30, 20, 70, 60], "outline": [40, 32, 60, 48]}.items():
        with curator.open(folder, yolo_lines=kind) as records, pickle.loads(pickle.dumps(records)) as copy:
            assert objects(copy[0].frame)[0][1] == box


def test_the_choice_holds_through_a_save(lay_out):
    folder = lay_out({"a.txt": AMBIGUOUS_LINES, "a.png": SIZE})
    with open_document([folder], yolo_lines="pose") as document:
        edit(document, 0, "move_box", 0, Box(20, 20, 70, 60))
        save(document)
    assert text(folder / "a.txt") == AMBIGUOUS_LINES.replace("0 0.5 0.5 0.4", "0 0.45 0.5 0.5", 1)


def test_a_yolo_face_keeps_its_points_when_its_box_is_saved(lay_out):
    folder = lay_out({"a.txt": FACE, "a.png": SIZE})
    with open_document([folder]) as document:
        edit(document, 0, "move_box", 0, Box(20, 20, 70, 60))
        save(document)
    assert text(folder / "a.txt") == FACE.replace("0 0.5 0.5 0.4", "0 0.45 0.5 0.5")


def test_a_png_is_turned_as_a_jpeg_is(lay_out):
    exif = Image.Exif()
    exif[0x0112] = 6
    files = {}
    for kind in ("jpeg", "png"):
        Image.new("RGB", SIZE).save(out := io.BytesIO(), kind, exif=exif)
        files |= {f"{kind}.{kind}": out.getvalue(), f"{kind}.txt": "0 0.25 0.1 0.5 0.2"}
    frames, _ = opened(lay_out(files))
    assert [objects(frame)[0][1] for frame in frames] == [[0, 40, 20, 80]] * 2


def test_files_that_are_not_read_are_named(lay_out):
    files = {"data.yaml": "train: images\nnames: [cat]", "images/a.png": SIZE, "labels/a.txt": LINE}
    folder = lay_out(files | {"images/b.avif": b"", "marks.json": '{"frames": 1}', "README.txt": "Hello"})
    assert "b.avif" in notes(opened(folder / "data.yaml")[1])
    said = notes(opened(folder)[1])
    assert "marks.json" in said and "b.avif" in said and "README" not in said


def test_labelme_parts_are_one_object_when_read_and_saved(lay_out):
    data = labelme(
        ("sofa", "polygon", [[10, 10], [20, 10], [20, 30]], 1),
        ("cat", "polygon", [[1, 1], [5, 1], [5, 5]], 1),
        ("sofa", "polygon", [[40, 10], [60, 10], [60, 40]], 1),
        ("__ignore__", "polygon", [[1, 1], [5, 1], [5, 5]]),
    )
    names = "__ignore__\n_background_\ncat\nsofa\n"
    folder = lay_out({"a.json": json.dumps(data), "a.png": SIZE, "labels.txt": names})
    with open_document([folder]) as document:
        frame = document.snapshot.frame(0)
        assert objects(frame) == [
            ("sofa", [10, 10, 60, 40]),
            ("cat", [1, 1, 5, 5]),
            ("__ignore__", [1, 1, 5, 5]),
        ]
        assert [each.class_id for each in frame.annotation.instances] == [2, 1, 3]
        assert frame.record["image/object/is_crowd"].values.tolist() == [0, 0, 1]
        edit(document, 0, "delete", [0])
        save(document)
    assert json.loads(text(folder / "a.json"))["shapes"] == data["shapes"][1::2]


def test_labelme_flags_are_labels(lay_out):
    data = labelme() | {"flags": {"cat": False, "dog": True}}
    (frame,), _ = opened(lay_out({"a.json": json.dumps(data), "a.png": SIZE}))
    assert frame.annotation.label_name == "dog"


def test_digits_that_a_wide_label_table_lists_are_names(lay_out):
    files = {"t.csv": "filename,class,xmin,ymin,xmax,ymax\na.png,1,1,2,30,40\n", "a.png": SIZE}
    folder = lay_out(files | {"map.csv": "My classes\nRemarks,id,name\n,1,0\nseen twice,2,1\n"})
    (frame,), _ = opened(folder / "t.csv", label_map=folder / "map.csv")
    assert [(each.class_id, each.name) for each in frame.annotation.instances] == [(2, "1")]


@pytest.mark.parametrize("table", ["id,name,note\n", "id,note\n1,\n2,x\n", "id,name,note\n1,a,\n1,b,\n"])
def test_a_faulty_label_table_is_not_taken_for_a_list(lay_out, table):
    with pytest.raises(CuratorError, match="id and"):
        read_label_map(lay_out({"map.csv": table}) / "map.csv")


def test_a_box_in_one_cell_is_a_guess_and_is_saved_in_its_form(lay_out):
    rows = 'image,bbox,label\na.png,"(10.0,  10.25, 40.0, 29.750)",cat\n'
    folder = lay_out({"t.csv": rows, "a.png": SIZE})
    with open_document([folder]) as document:
        assert "guessed to be left, top, width, height" in notes(document)
        edit(document, 0, "move_box", 0, Box(12.5, 10.25, 50, 40))
        edit(document, 0, "add_box", Box(1.5, 2.5, 4, 6), 1)
        save(document)
    moved = rows.replace("(10.0", "(12.5").replace("40.0", "37.5")
    assert text(folder / "t.csv") == moved + 'a.png,"(1.5,  2.5, 2.5, 3.5)",cat\n'
