import base64
import gzip
import io
import json
import struct

import numpy as np
import pytest
from PIL import Image

from curator.errors import CuratorError
from curator.exchange import is_annotation_set
from curator.messages import caffe, first
from tests.support.datasets import picture
from tests.support.exchange import objects, opened

SIZE = (100, 50)
BOX = [10, 20, 40, 45]
COCO = {
    "images": [{"id": 7, "file_name": "a.jpg", "width": 100, "height": 50}],
    "annotations": [{"id": 1, "image_id": 7, "category_id": 3, "bbox": [10, 20, 30, 25]}],
    "categories": [{"id": 3, "name": "face"}],
}
VOC = """<?xml version="1.0" encoding="utf-8"?>
<annotation><filename>a.jpg</filename><object><name>face</name>
<bndbox><xmin>10</xmin><ymin>20</ymin><xmax>40</xmax><ymax>45</ymax></bndbox></object></annotation>
"""
RECTANGLE = {"label": "face", "shape_type": "rectangle", "points": [[40, 45], [10, 20]]}
YOLO = "0 0.25 0.65 0.3 0.5\n"
TABLE = "filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,100,50,face,10,20,40,45\n"
# The first file of each set is the one that a user would name.
SETS = {
    "coco": {
        "annotations/instances_val2017.json": json.dumps(COCO),
        "val2017/a.jpg": SIZE,
        "train2017/a.jpg": (9, 9),
    },
    "coco-elsewhere": {"annotations/all.json": json.dumps(COCO), "shots/monday/A.JPG": SIZE},
    "voc": {"Annotations/a.xml": VOC, "JPEGImages/a.jpg": SIZE},
    "voc-renamed": {"b.xml": VOC, "b.png": SIZE, "a.jpg": (9, 9)},
    "voc-list": {"ImageSets/Main/train.txt": "a\n", "Annotations/a.xml": VOC, "JPEGImages/a.jpg": SIZE},
    "labelme": {"a.json": json.dumps({"shapes": [RECTANGLE], "imagePath": "..\\x\\a.jpg"}), "a.jpg": SIZE},
    "yolo-yaml": {
        "data.yaml": "path: ../datasets/mine\ntrain: images/train\nval: images/train\nnames:\n  0: face\n",
        "images/train/a.jpg": SIZE,
        "labels/train/a.txt": YOLO,
    },
    "yolo-roboflow": {
        "data.yaml": "train: ../train/images\nnc: 1\nnames: ['face']\n",
        "train/images/a.jpg": SIZE,
        "train/labels/a.txt": YOLO,
    },
    "yolo-labels": {"labels/a.txt": YOLO, "images/a.jpg": SIZE, "classes.txt": "face\n"},
    "darknet": {
        "obj.data": "classes = 1\ntrain = data/train.txt\nnames = data/obj.names\n",
        "train.txt": "data/img/a.jpg\n",
        "obj.names": "face\n",
        "img/a.jpg": SIZE,
        "img/a.txt": YOLO,
    },
    "wider": {
        "wider_face_split/wider_face_val_bbx_gt.txt": "0--Parade/a.jpg\n1\n10 20 30 25 0 0 0 0 0 0\n",
        "WIDER_val/images/0--Parade/a.jpg": SIZE,
    },
    "mtcnn-faces": {
        "wider_face_train.txt": "0--Parade/a 10 20 40 45\n",
        "WIDER_train/images/0--Parade/a.jpg": SIZE,
    },
    "mtcnn-landmarks": {"list.txt": "lfw\\a b.jpg 10 40 20 45 1 2 3 4 5 6 7 8 9 10\n", "lfw/a b.jpg": SIZE},
    "pts": {"a.pts": "version: 1\nn_points: 2\n{\n10 20\n40 45\n}\n", "a.png": SIZE},
    "csv": {"train_labels.csv": TABLE, "images/train/a.jpg": SIZE},
    "csv-bare": {"boxes.csv": "/home/someone/a.jpg,10,20,40,45,face\n", "a.jpg": SIZE},
    "csv-cell": {"train.csv": 'image_id,bbox,label\na,"[10.0, 20, 30, 25]",face\n', "train/a.jpg": SIZE},
    "kitti": {"label_2/a.txt": "face 0.00 0 -1.5 10 20 40 45 1 1 3 0 1 46 -1\n", "image_2/a.png": SIZE},
    "retinaface": {"label.txt": "# 0--Parade/a.jpg\n10 20 30 25\n", "images/0--Parade/a.jpg": SIZE},
    "scrfd": {
        "labelv2.txt": "# 0--Parade/a.jpg 100 50\n10.0 20.0 40.0 45.0\n",
        "images/0--Parade/a.jpg": SIZE,
    },
    "celeba": {
        "Anno/list_bbox_celeba.txt": "1\nimage_id x_1 y_1 width height\na.jpg  10 20 30 25\n",
        "Img/img_celeba/a.jpg": SIZE,
        "Img/img_align_celeba/a.jpg": (9, 9),
    },
    "wflw": {
        "WFLW_annotations/list_98pt/list_test.txt": "20.5 30 " * 98
        + "10 20 40 45 0 0 0 0 0 0 0--Parade/a.jpg\n",
        "WFLW_images/0--Parade/a.jpg": SIZE,
    },
    "csv-sheet": {
        "boxes.csv": "My boxes;;\n\nImage;X;Y;W;H;Label\na.jpg;10,0;20;30;25;face\n;;;\n",
        "a.jpg": SIZE,
    },
}
SAVED_AS = {
    "clean": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("kind", SETS)
def test_a_set_opens_by_its_file_or_its_folder(lay_out, kind, saved_as):
    files = {
        name: SAVED_AS[saved_as](each) if isinstance(each, str) else each for name, each in SETS[kind].items()
    }
    folder, image = lay_out(files), next(name for name, each in files.items() if each == SIZE)
    for path in (folder / next(iter(files)), folder):
        assert is_annotation_set(path)
        (frame,), document = opened(path)
        assert objects(frame) == [("face", BOX)]
        assert frame.image.content == (folder / image).read_bytes()
        assert (document.layout.name, document.dataset.name) == ("object-detection", path.name)


@pytest.mark.parametrize(
    "text",
    [
        "cat\ndog\n",
        "cat 0\ndog 1\n",
        "0 cat\n1 dog\n",
        '{"0": "cat"}',
        '["images"]',
        "item { id: 1 name: 'a' }",
        "",
    ],
)
def test_a_label_map_is_no_annotation_set(lay_out, text):
    assert not is_annotation_set(lay_out({"labels.txt": text}) / "labels.txt")


@pytest.mark.parametrize("line", ["0;0,25;0,65;0,3;0,5", "0,0.25,0.65,0.3,0.5", "0\t.25\t.65\t3e-1\t0,5\t"])
def test_separators_and_decimal_commas(lay_out, line):
    (frame,), _ = opened(lay_out({"a.txt": line, "a.jpg": SIZE}))
    assert objects(frame) == [(None, BOX)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", YOLO + "0 0.5 0.5 x 0.1\n", "a.txt, line 2: “x” is not a number"),
        ("a.txt", YOLO + "0 50 50 20 10\n", "line 2: YOLO's sizes are fractions"),
        ("a.csv", TABLE + 'a.jpg,1,1,face,"1,234",2,3,4\n', "line 3: .*“1,234” could be 1234 or 1.234"),
        ("a.json", json.dumps(COCO)[:-9], "a.json: this is not valid JSON"),
        (
            "a.json",
            json.dumps({**COCO, "annotations": [{"bbox": BOX}]}),
            "annotation 1: “image_id” is missing",
        ),
        ("a.json", json.dumps(COCO).replace("a.jpg", "b.jpg"), "such as “b.jpg”, and none was found"),
        ("a.xml", '<!DOCTYPE x [<!ENTITY e "face">]><annotation>&e;</annotation>', "declares entities"),
        ("a.pts", "n_points: 3\n{\n1 2\n}", "announces 3 points, but holds 1"),
        ("a.txt", "a.jpg\n2\n1 2 3 4\n", "line 1: “a.jpg” announces 2 faces, but 1 follow"),
        ("a.txt", "\n\na.jpg 1 0\n", "line 3: this fits none of the lists"),
        ("a.json", "// Exported\n" + json.dumps(COCO), "not valid JSON: .* line 1"),
        (
            "a.txt",
            "1\nimage_id x_1 y_1 width height\na.jpg 1.240 20 3 4\n",
            "line 3: “1.240” could be 1240",
        ),
        ("a.txt", "# a.jpg\n1 2 3 4\n1 2 3 4 5\n", "line 3: a face is a box of 4 numbers"),
        ("a.csv", 'file,bbox\na.jpg,"[1, 2, 3]"\n', "line 2: a box is 4 numbers"),
        (
            "a.json",
            json.dumps({**COCO, "images": [*COCO["images"], {"id": 7, "file_name": "b"}]}),
            "both have the id 7",
        ),
        ("data_batch_1", b"\x80\x02}q\x01(U", "is a Python pickle"),
        ("a.csv", TABLE.replace(",40,", ",1.240,"), "line 2: .*“1.240” could be 1240"),
        ("a.txt", YOLO + "#REF! 0.5 0.5 0.1 0.1\n", "line 2: “#REF!” is not a number"),
        ("a.yaml", "train: [\nnames: x", "not valid YAML"),
        ("a-idx3-ubyte", struct.pack(">4I", 0x803, 2, 4, 4) + b"abc", "cut short"),
        ("a-idx3-ubyte", struct.pack(">4I", 0x803, 2**31, 99, 99), "more than the limit"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_refusal_names_the_place_and_the_cause(lay_out, name, text, message):
    with pytest.raises(CuratorError, match=message):
        opened(lay_out({name: text, "a.jpg": SIZE}) / name)


def test_what_is_left_out_is_listed(lay_out):
    data = json.loads(json.dumps(COCO))
    data["images"] += [{"id": 8, "file_name": "gone.jpg"}, {"id": 9, "file_name": "broken.jpg"}]
    data["annotations"] += [
        {"image_id": 99, "category_id": 3, "bbox": BOX},
        {"image_id": 7, "category_id": 55, "bbox": BOX, "caption": "a cat"},
    ]
    (frame,), document = opened(lay_out({"a.json": json.dumps(data), "a.jpg": SIZE, "broken.jpg": b"no"}))
    assert frame.annotation.classes == (3, 55)
    listed = {note.rpartition(": ")[2] for note in document.imported.notes}
    assert listed == {"gone.jpg.", "broken.jpg.", "99.", "55.", "caption."}


def test_labelme_points_join_their_box_and_its_image_may_be_embedded(lay_out):
    Image.fromarray(picture(*SIZE)).save(image := io.BytesIO(), "png")
    nose = {"label": "nose", "shape_type": "point", "points": [[15, 25]]}
    circle = {"label": "ball", "shape_type": "circle", "points": [[1, 1], [2, 2]]}
    data = {"shapes": [RECTANGLE, nose, circle], "imageData": base64.b64encode(image.getvalue()).decode()}
    (frame,), document = opened(lay_out({"a.json": json.dumps(data)}))
    assert frame.image.content == image.getvalue()
    assert frame.annotation.points.round(2).tolist() == [[[15, 25]]]
    assert document.imported.notes == ("Shapes of the type “circle” were left out (1): a.json.",)


def test_a_label_map_gives_ids_to_names(lay_out, tmp_path):
    (chosen := tmp_path / "mine.pbtxt").write_text("item { id: 9 name: 'face' }")
    (frame,), _ = opened(lay_out(SETS["voc"]), label_map=chosen)
    assert frame.annotation.classes == (9,)


@pytest.mark.parametrize(("side", "layout"), [(12, "mtcnn"), (20, "object-detection")])
def test_mtcnn_crops_keep_their_layout_if_they_are_one_size(lay_out, side, layout):
    lines = ["12/pos/0.png 1 0.25 0 -0.25 0.5", "12/neg/0.png 0", "12/mark/0.png -2" + " 0.5" * 10]
    crops = {"pos/0.png": (12, 12), "neg/0.png": (side, side), "mark/0.png": (12, 12)}
    folder = lay_out({"train_12.txt": "\n".join(lines), **crops})
    frames, document = opened(folder)
    assert document.layout.name == layout
    assert [frame.annotation.label for frame in frames] == [1, 0, -2]
    assert frames[0].annotation.boxes.tolist() == [[3, 0, 9, 18]]
    assert frames[2].annotation.points.tolist() == [[[6, 6]] * 5]
    assert np.array_equal(frames[0].image.pixels(), Image.open(folder / "pos/0.png"))


@pytest.mark.parametrize(
    ("files", "labels"),
    [
        ({"dog/a.jpg": SIZE, "cat/b.png": SIZE, "cat/._b.png": b"x"}, [(0, "cat"), (1, "dog")]),
        ({"train/dog/a.jpg": SIZE, "val/cat/a.jpg": SIZE}, [(1, "dog"), (0, "cat")]),
        (
            {"all.txt": "neg/a.jpg 0\npos/a.jpg 1\n", "neg/a.jpg": SIZE, "pos/a.jpg": SIZE},
            [(0, None), (1, None)],
        ),
        ({"neg_12.txt": "a.png 0\n", "a.png": (12, 12)}, [(0, "negative")]),
        ({"10/a.jpg": SIZE, "2/a.jpg": SIZE}, [(10, "10"), (2, "2")]),
        ({"train/a.jpg": SIZE, "val/a.jpg": SIZE}, [(None, None)] * 2),
        ({"val.txt": "x/a b.jpg 1\n", "val/x/a b.jpg": SIZE, "synset_words.txt": "cat\ndog"}, [(1, "dog")]),
    ],
)
def test_labels_of_whole_images(lay_out, files, labels):
    frames, _ = opened(lay_out(files))
    assert [(frame.annotation.label, frame.annotation.label_name) for frame in frames] == labels


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress)])
def test_mnist(lay_out, suffix, pack):
    images = np.random.default_rng(0).integers(0, 256, (3, 5, 4), np.uint8)
    files = {
        f"train-images-idx3-ubyte{suffix}": pack(struct.pack(">4I", 0x803, *images.shape) + images.tobytes()),
        f"train-labels-idx1-ubyte{suffix}": pack(struct.pack(">2I", 0x801, 3) + bytes([7, 0, 4])),
    }
    folder = lay_out(files)
    for path in (folder, *folder.iterdir()):
        frames, _ = opened(path)
        assert [frame.annotation.label for frame in frames] == [7, 0, 4]
        assert np.array_equal([frame.image.pixels()[..., 0] for frame in frames], images)


def test_cifar(lay_out):
    image = picture(32, 32)
    frames, _ = opened(lay_out({"data_batch_1.bin": (b"\3" + image.transpose(2, 0, 1).tobytes()) * 2}))
    assert [frame.annotation.label_name for frame in frames] == ["cat", "cat"]
    assert np.array_equal(frames[1].image.pixels(), image)


def test_npy_is_a_blob_and_is_never_unpickled(tmp_path):
    np.save(tmp_path / "mean.npy", mean := np.random.default_rng(0).random((3, 4, 5)))
    (frame,), _ = opened(tmp_path / "mean.npy")
    assert np.array_equal(caffe.blobs(frame.record)[0].values, mean)
    np.save(tmp_path / "objects.npy", np.array([{}]))
    with pytest.raises(CuratorError, match="not a plain array"):
        opened(tmp_path / "objects.npy")


def test_tensorflow_reads_an_import(lay_out, tf):
    (frame,), document = opened(lay_out(SETS["coco"]))
    payload = document.dataset.payload(0)
    features = tf.train.Example.FromString(payload).features.feature
    assert features["image/object/bbox/xmax"].float_list.value == [np.float32(0.4)]
    assert features["image/object/class/label"].int64_list.value == [3]
    assert first(frame.record, "image/source_id") == b"7"


@pytest.mark.parametrize("cell", ["1,240.5", "1.240,5", "1\u00a0240,5", "1240,5"])
def test_thousands_that_are_beyond_doubt(lay_out, cell):
    (frame,), _ = opened(lay_out({"a.csv": f"file;x1;y1;x2;y2\na.jpg;1;2;{cell};4", "a.jpg": (2000, 8)}))
    assert objects(frame)[0][1] == [1, 2, 1240.5, 4]


def test_spellings_of_a_class_and_images_without_annotations(lay_out):
    rows = "".join(f"a.jpg,1,2,3,4,{name}\n" for name in ["café", "cafe\u0301 ", "CAFÉ"])
    (frame,), document = opened(lay_out({"a.csv": rows, "a.jpg": SIZE, "b.jpg": SIZE}))
    assert frame.annotation.classes == (2, 2, 1)
    assert document.imported.notes == (
        "Images that no annotation names were left out (1): b.jpg.",
        "Classes that differ only in spelling were kept apart (2): “CAFÉ”, “café”.",
    )


@pytest.mark.parametrize(("on_disk", "listed"), [("caf\xe9", "cafe\u0301"), ("cafe\u0301", "caf\xe9")])
def test_an_image_is_found_however_its_accents_are_encoded(lay_out, on_disk, listed):
    folder = lay_out({"list.txt": f"{listed}/{listed}.jpg 3", f"{on_disk}/{on_disk}.jpg": SIZE})
    (frame,), _ = opened(folder / "list.txt")
    assert frame.annotation.label == 3


def test_empty_cells_and_no_break_spaces_change_nothing(lay_out):
    rows = "a.jpg,10,20,40,45,old face,\na.jpg,10,20,40,45,old\xa0face,\n"
    (frame,), _ = opened(lay_out({"boxes.csv": rows, "a.jpg": SIZE}) / "boxes.csv")
    assert objects(frame) == [("old face", BOX)] * 2
