"""Random objects, spelt as each format spells them, are read back as they were."""

import json
import math
import random

import numpy as np
import pytest

from curator.errors import CuratorError
from curator.exchange.run_lengths import mask_of_runs, read_runs
from tests.support.exchange import opened

WIDTH, HEIGHT = SIZE = (200, 100)


class Face:
    def __init__(self, rng, point_count):
        left, top = rng.randrange(120), rng.randrange(50)
        width, height = rng.randrange(20, 80), rng.randrange(20, 50)
        self.xywh = [left, top, width, height]
        self.box = [left, top, left + width, top + height]
        self.centred = [
            (left + width / 2) / WIDTH,
            (top + height / 2) / HEIGHT,
            width / WIDTH,
            height / HEIGHT,
        ]
        self.points = [[left + rng.randrange(width), top + rng.randrange(height)] for _ in range(point_count)]


def words(*values):
    return " ".join(str(value) for each in values for value in np.ravel(each).tolist())


def lines(rows):
    return "".join(f"{row}\n" for row in rows)


def retinaface(images):
    rows = []
    for name, faces in images.items():
        rows.append(f"# {name}")
        rows += [words(face.xywh, [[*point, 0.0] for point in face.points], 0.5) for face in faces]
    return {"label.txt": lines(rows)}


def wider(images):
    rows = []
    for name, faces in images.items():
        rows += [name, len(faces), *(words(face.xywh, [0] * 6) for face in faces)]
    return {"gt.txt": lines(rows)}


def wflw(images):
    rows = (words(face.points, face.box, [0] * 6, name) for name in images for face in images[name])
    return {"list_train.txt": lines(rows)}


def celeba(images):
    points = [f"{point}_x {point}_y" for point in ("lefteye", "righteye", "nose", "leftmouth", "rightmouth")]
    boxes = [words(name, face.xywh) for name, (face,) in images.items()]
    landmarks = [words(name, face.points) for name, (face,) in images.items()]
    return {
        "list_bbox_celeba.txt": lines([len(images), "image_id x_1 y_1 width height", *boxes]),
        "list_landmarks_celeba.txt": lines([len(images), words(points), *reversed(landmarks)]),
    }


def dlib(images):
    rows = []
    for name, faces in images.items():
        rows.append(f"<image file='{name}'>")
        for face in faces:
            parts = [f"<part name='{at}' x='{x}' y='{y}'/>" for at, (x, y) in enumerate(face.points)]
            rows += [
                "<box left='{}' top='{}' width='{}' height='{}'>".format(*face.xywh),
                *parts[::-1],
                "</box>",
            ]
        rows.append("</image>")
    return {"faces.xml": f"<dataset><images>{lines(rows)}</images></dataset>"}


def cvat(images):
    box = '<box label="face" xtl="{}" ytl="{}" xbr="{}" ybr="{}"/>'
    rows = [
        f'<image name="{name}">{lines(box.format(*face.box) for face in faces)}</image>'
        for name, faces in images.items()
    ]
    return {"annotations.xml": f"<annotations><version>1.1</version>{lines(rows)}</annotations>"}


def file_for_each(spell):
    return lambda images: {name.replace("png", "txt"): lines(map(spell, images[name])) for name in images}


def table(heading, form):
    def spell(images):
        rows = [f'{name},"{getattr(face, form)}"' for name in images for face in images[name]]
        return {"boxes.csv": lines([f"image,{heading}", *rows])}

    return spell


def yolo_pose(face):
    return words(0, face.centred, [[x / WIDTH, y / HEIGHT, 2] for x, y in face.points])


def yolo_outline(face):
    left, top, right, bottom = face.box
    corners = [[left, top], [right, top], [right, bottom], *[[left, bottom]] * (left % 5)]
    return words(0, np.divide(corners, SIZE))


# Each with its number of points, and the most objects that an image can have.
FORMATS = {
    "retinaface": (retinaface, 5, 4),
    "wider": (wider, 0, 4),
    "wflw": (wflw, 98, 2),
    "celeba": (celeba, 5, 1),
    "dlib": (dlib, 12, 4),
    "cvat": (cvat, 0, 4),
    "kitti": (file_for_each(lambda face: words("Car 0.00 0 -1.5", face.box, [1.5] * 7)), 0, 4),
    "yolo-box": (file_for_each(lambda face: words(0, face.centred)), 0, 4),
    "yolo-pose": (file_for_each(yolo_pose), 4, 4),
    "yolo-outline": (file_for_each(yolo_outline), 0, 4),
    "cell-xywh": (table("bbox", "xywh"), 0, 4),
    "cell-xyxy": (table("bbox", "box"), 0, 4),
    "cell-stated": (table("bbox_cxcywh", "centred"), 0, 4),
}


def random_set(kind, rng):
    spell, point_count, most = FORMATS[kind]
    images = {f"{at}.png": [Face(rng, point_count) for _ in range(rng.randint(1, most))] for at in range(5)}
    return images, spell(images)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", FORMATS)
def test_objects_are_read_as_they_were_written(lay_out, kind, seed):
    images, files = random_set(kind, random.Random(seed))
    frames, _ = opened(lay_out(files | dict.fromkeys(images, SIZE)))
    for frame, faces in zip(frames, images.values(), strict=True):
        assert np.allclose(frame.annotation.boxes, [face.box for face in faces], atol=1e-3)
        if faces[0].points:
            points = [instance.keypoints.points for instance in frame.annotation.instances]
            assert np.allclose(points, [face.points for face in faces], atol=1e-3)


@pytest.mark.parametrize("kind", FORMATS)
def test_a_damaged_file_opens_or_is_refused_with_a_message(lay_out, kind):
    rng = random.Random(0)
    images, files = random_set(kind, rng)
    name, text = next(iter(files.items()))
    path = lay_out(files | dict.fromkeys(images, SIZE)) / name
    refusals = []
    for _ in range(12):
        at = rng.randrange(len(text))
        stray = rng.choice(["", "x", "\n", " 1e999 ", " -1 ", '"', "<"])
        path.write_text(text[:at] + stray + text[at + rng.randrange(9) :])
        try:
            opened(path)
        except CuratorError as error:
            refusals.append(str(error))
    assert refusals and all(name in refusal for refusal in refusals)


def test_the_box_of_a_mask_is_the_one_that_pycocotools_finds():
    masks = pytest.importorskip("pycocotools.mask")
    rng = np.random.default_rng(0)
    for _ in range(100):
        pixels = rng.random(rng.integers(1, 60, 2)) < rng.choice([0.003, 0.5])
        encoded = masks.encode(np.asfortranarray(pixels, np.uint8))
        box = mask_of_runs(read_runs(encoded["counts"].decode()), np.shape(pixels)[::-1]).bounds()
        x, y, width, height = masks.toBbox(encoded)
        assert (list(box) if box else [0] * 4) == [x, y, x + width, y + height]


def test_a_coco_mask_without_a_bbox_gets_its_box(lay_out):
    mask = {"size": [HEIGHT, WIDTH], "counts": [310, 5, 95, 5, math.prod(SIZE) - 415]}
    data = {
        "images": [{"id": 1, "file_name": "a.png"}],
        "annotations": [{"image_id": 1, "category_id": 1, "segmentation": mask}],
        "categories": [{"id": 0, "name": "pets"}, {"id": 1, "name": "cat", "supercategory": "pets"}],
    }
    (frame,), document = opened(lay_out({"a.json": json.dumps(data), "a.png": SIZE}))
    assert np.allclose(frame.annotation.boxes, [[3, 10, 5, 15]], atol=1e-3)
    assert document.layout.objects.names == {1: "cat"}


def test_cifar_100_has_its_fine_labels(lay_out):
    rows = np.random.default_rng(0).integers(0, 256, (3, 3074), np.uint8)
    rows[:, :2] = [[19, 99], [0, 4], [7, 50]]
    frames, _ = opened(lay_out({"train.bin": rows.tobytes()}))
    assert [frame.annotation.label for frame in frames] == [99, 4, 50]
    assert (frames[1].image.pixels() == rows[1, 2:].reshape(3, 32, 32).transpose(1, 2, 0)).all()


def test_cvat_tracks_and_skeletons(lay_out):
    points = (
        '<points label="tail" points="30,40" occluded="1"/><points label="nose" points="10,20"/>'
        '<points label="paw" points="1,1" outside="1"/>'
    )
    labels = "".join(
        f"<label><name>{name}</name><parent>dog</parent></label>" for name in ("nose", "paw", "tail")
    )
    xml = (
        f"<annotations><meta><task><labels><label><name>dog</name></label>{labels}</labels></task></meta>"
        f'<track id="7" label="dog"><skeleton frame="0">{points}</skeleton>'
        f'<skeleton frame="1" outside="1">{points}</skeleton></track></annotations>'
    )
    images = {f"images/frame_00000{number}.png": SIZE for number in range(2)}
    (first, second), _ = opened(lay_out({"annotations.xml": xml, **images}))
    (dog,) = first.annotation.instances
    assert (dog.name, dog.keypoints.visibility.tolist(), len(second.annotation)) == ("dog", [2, 0, 1], 0)
    assert np.allclose(dog.keypoints.points[::2], [[10, 20], [30, 40]], atol=1e-3)
