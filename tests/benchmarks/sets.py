"""`stats` on a COCO set where it lies, against pycocotools loading it. Each is a whole process."""

import io
import json
import subprocess
import sys

import numpy as np
from PIL import Image

from tests.benchmarks import workloads
from tests.benchmarks.measuring import best, command, empty_cache, peak_bytes

PHOTOS = 20_000
OUTLINES_TO_A_PHOTO = 7
_SIZES = ((640, 480), (480, 640), (640, 427), (500, 375))
_CLASSES = 80
_DISTINCT_OUTLINES = 5000


def _photo(size, rng):
    """A JPEG of about 60 kB."""
    coarse = Image.fromarray(rng.integers(0, 256, (60, 80, 3), np.uint8))
    coarse.resize(size, Image.Resampling.BICUBIC).save(out := io.BytesIO(), "jpeg", quality=50)
    return out.getvalue()


def _outline(rng):
    """An annotation's text up to its ids. As in COCO 2017, it takes about 500 bytes."""
    points = (rng.uniform(0, 200, 2) + rng.uniform(0, 150, (rng.integers(6, 48), 2))).round(2)
    corner = points.min(axis=0)
    sides = (points.max(axis=0) - corner).round(2)
    fields = {"segmentation": [points.ravel().tolist()], "area": float(sides.prod() / 3), "iscrowd": 0}
    fields |= {"bbox": [*corner.tolist(), *sides.tolist()], "category_id": int(rng.integers(_CLASSES)) + 1}
    return json.dumps(fields, separators=(",", ":")).removesuffix("}")


def coco(photos):
    """Generate the set once. Its photos are hard links to a few files, so that it takes little room."""
    path = workloads.folder() / f"coco-{photos}" / "instances_train.json"
    if path.exists():
        return path
    rng = np.random.default_rng(0)
    (folder := path.with_name("train")).mkdir(parents=True, exist_ok=True)
    images = []
    for number in range(photos):
        width, height = size = _SIZES[number % len(_SIZES)]
        file = folder / f"{number:012d}.jpg"
        file.unlink(missing_ok=True)
        if number < 200:
            file.write_bytes(_photo(size, rng))
        else:
            file.hardlink_to(folder / f"{number % 200:012d}.jpg")
        images.append({"id": number, "file_name": file.name, "width": width, "height": height})
    outlines = [_outline(rng) for _ in range(_DISTINCT_OUTLINES)]
    owners = rng.integers(photos, size=photos * OUTLINES_TO_A_PHOTO).tolist()
    annotations = ",".join(
        f'{outlines[id_ % len(outlines)]},"image_id":{owner},"id":{id_}}}' for id_, owner in enumerate(owners)
    )
    categories = json.dumps([{"id": id_, "name": f"class {id_}"} for id_ in range(1, _CLASSES + 1)])
    path.write_text(
        f'{{"images":{json.dumps(images)},"annotations":[{annotations}],"categories":{categories}}}'
    )
    return path


def _load_with_pycocotools(path):
    script = "import sys; from pycocotools.coco import COCO; COCO(sys.argv[1])"
    subprocess.run([sys.executable, "-c", script, path], check=True, capture_output=True)


def run():
    path = coco(PHOTOS)
    theirs = best(lambda: _load_with_pycocotools(path))
    ours = best(lambda: command("stats", path), empty_cache)
    empty_cache()
    memory = peak_bytes("stats", path)
    more_memory = peak_bytes("stats", coco(10 * PHOTOS))
    return [
        ("pycocotools loads it", theirs, f"{path.stat().st_size / 1e6:.0f} MB of JSON"),
        ("curator stats", ours, f"{ours.wall / theirs.wall:.1f}x pycocotools; target 2x"),
        ("Peak memory", f"{memory / 1e6:.0f} MB"),
        ("At ten times the size", f"{more_memory / 1e6:.0f} MB", f"{more_memory / memory:.1f}x; target 11x"),
    ]
