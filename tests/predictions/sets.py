"""Small COCO sets, and predictions for them."""

import json

from PIL import Image

SIZE = (200, 160)
CLASSES = {1: "cat", 2: "dog", 5: "bird"}


def write_set(folder, labels, image_ids=None):
    """Each label is an image id, a class id, a box as x, y, width and height, and perhaps a crowd flag."""
    ids = image_ids or sorted({label[0] for label in labels})
    for id_ in ids:
        Image.new("RGB", SIZE, (id_ * 37 % 256, 90, 140)).save(folder / f"photo{id_}.png")
    data = {
        "images": [
            {"id": id_, "file_name": f"photo{id_}.png", "width": SIZE[0], "height": SIZE[1]} for id_ in ids
        ],
        "categories": [{"id": id_, "name": name} for id_, name in CLASSES.items()],
        "annotations": [
            {"id": id_, "image_id": image, "category_id": class_, "bbox": box}
            | {"area": box[2] * box[3], "iscrowd": sum(crowd)}
            for id_, (image, class_, box, *crowd) in enumerate(labels, 1)
        ],
        "info": {},
    }
    (folder / "instances.json").write_text(json.dumps(data))
    return folder / "instances.json"


def write_results(folder, results):
    """Each result is an image id, a class id, a box and a confidence."""
    keys = ("image_id", "category_id", "bbox", "score")
    (folder / "results.json").write_text(json.dumps([dict(zip(keys, each, strict=True)) for each in results]))
    return folder / "results.json"


CAT = [10, 10, 60, 50]
DOG = [100, 60, 80, 80]


def write_faulty(folder):
    """Twelve images of a cat and a dog. The first four have a fault each, in the order of the checks."""
    labels = [(1, 1, CAT), (2, 1, CAT), (2, 5, DOG), (3, 1, CAT), (3, 2, [70, 50, 80, 80])]
    labels += [(4, 5, [10, 90, 60, 60])]
    labels += [(image, *each) for image in range(4, 13) for each in ((1, CAT), (2, DOG))]
    results = [(image, *each) for image in range(1, 13) for each in ((1, CAT, 0.9), (2, DOG, 0.95))]
    results += [(5, 5, [150, 5, 30, 30], 0.1)]
    return write_set(folder, labels), write_results(folder, results)
