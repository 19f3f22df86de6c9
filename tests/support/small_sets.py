"""Small COCO and YOLO sets with splits and keypoints, and readers for what an export made of them."""

import json

import yaml
from PIL import Image

from tests.support.datasets import picture

PLATE = {
    "id": 1,
    "name": "plate",
    "keypoints": ["top_left", "top_right", "bottom_right", "bottom_left"],
    "skeleton": [[1, 2], [2, 3], [3, 4], [4, 1]],
}
SIGN = {"id": 2, "name": "sign", "keypoints": ["port", "starboard"], "skeleton": [[1, 2]], "flip_idx": [1, 0]}
ON_PLATE = {"bbox": [10, 10, 30, 20], "keypoints": [10, 10, 2, 40, 12, 2, 38, 30, 2, 11, 28, 2]}
ON_SIGN = {"category_id": 2, "bbox": [50, 30, 30, 40], "keypoints": [55, 35, 2, 75, 65, 2]}
CAT_LINE = "0 0.5 0.5 0.2 0.2\n"
DOG_LINE = "1 0.5 0.5 0.2 0.2\n"


def write_photo(path, seed=0, size=(100, 80)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture(*size, seed)).save(path)


def write_coco(folder, annotations, categories, photo="a.jpg"):
    """One photo with these annotations, which are of category 1 unless they say otherwise."""
    write_photo(folder / photo)
    defaults = {"image_id": 1, "category_id": 1, "iscrowd": 0}
    content = {
        "images": [{"id": 1, "file_name": photo, "width": 100, "height": 80}],
        "annotations": [{"id": id_} | defaults | each for id_, each in enumerate(annotations, 1)],
        "categories": categories,
    }
    path = folder / "annotations.json"
    path.write_text(json.dumps(content))
    return path


def write_yolo(folder, labels, **settings):
    """`labels` maps a path such as train/a to its lines."""
    for seed, (name, lines) in enumerate(labels.items()):
        write_photo(folder / "images" / f"{name}.jpg", seed)
        label = folder / "labels" / f"{name}.txt"
        label.parent.mkdir(parents=True, exist_ok=True)
        label.write_text(lines)
    splits = {name.partition("/")[0] for name in labels}
    description = {split: f"images/{split}" for split in sorted(splits)} | {"names": ["cat", "dog"]}
    path = folder / "data.yaml"
    path.write_text(yaml.safe_dump(description | settings))
    return path


def write_split_set(folder):
    """Three photos for training, and two for validation."""
    labels = {"train/a": CAT_LINE, "train/b": DOG_LINE, "train/c": "", "val/d": DOG_LINE, "val/e": CAT_LINE}
    return write_yolo(folder, labels)


def read_coco(folder):
    return json.loads((folder / "annotations.json").read_text())


def read_description(folder):
    return yaml.safe_load((folder / "data.yaml").read_text())
