"""The datasets that are measured, generated once."""

import functools
import gzip
import io
import itertools
import os
import shutil
from pathlib import Path

import numpy as np
import platformdirs
from PIL import Image

from curator.containers.tfrecord import frame
from curator.messages import Feature, encode_example
from tests.support.datasets import datum, features, picture, write_lmdb

FOLDER = Path(os.environ.get("CURATOR_BENCH_DIR") or platformdirs.user_cache_path("curator-benchmarks"))
SMALL_RECORDS, LARGE_RECORDS = 1_000_000, 20_000
CLASSES = ("cat", "dog", "person", "bicycle", "traffic light")
_VARIANTS = 8192


def folder():
    FOLDER.mkdir(parents=True, exist_ok=True)
    return FOLDER


def generated(write):
    """A function that gives the workload's path, and writes it first if it is not there."""

    @functools.wraps(write)
    def path():
        target = folder() / write.__name__
        if not target.exists():
            staged = target.with_suffix(".partial")
            shutil.rmtree(staged, ignore_errors=True)
            write(staged)
            staged.rename(target)
        return target

    return path


@functools.cache
def _crops():
    """Framed MTCNN records, in its usual mix of negative, positive, part and landmark crops."""
    random, frames = np.random.default_rng(0), []
    for label in random.choice([0, 1, -1, -2], _VARIANTS, p=[3 / 6, 1 / 6, 1 / 6, 1 / 6]).tolist():
        record = {
            "image/encoded": random.bytes(12 * 12 * 3),
            "image/label": label,
            "image/roi": (random.uniform(-0.3, 0.3, 4) * (abs(label) == 1)).tolist(),
            "image/landmark": (random.uniform(0.1, 0.9, 10) * (label == -2)).tolist(),
        }
        frames.append(frame(encode_example(features(record))))
    return frames


def _write_crops(path, count, seed):
    with path.open("wb") as file:
        file.writelines(
            map(_crops().__getitem__, np.random.default_rng(seed).integers(_VARIANTS, size=count))
        )


@generated
def small(path):
    _write_crops(path, SMALL_RECORDS, 0)


@generated
def tenfold(path):
    path.mkdir()
    for shard in range(100):
        _write_crops(path / f"train-{shard:05d}-of-00100", SMALL_RECORDS // 10, shard)


@generated
def compressed(path):
    with small().open("rb") as plain, gzip.open(path, "wb", compresslevel=1) as packed:
        shutil.copyfileobj(plain, packed, 1 << 20)


@generated
def datums(path):
    variants = [datum(seed, size=(12, 12)) for seed in range(10)]
    write_lmdb(path, itertools.islice(itertools.cycle(variants), SMALL_RECORDS))


def _jpeg(random, seed):
    noisy = np.clip(picture(640, 480, seed) + random.normal(0, 9, (480, 640, 3)), 0, 255).astype(np.uint8)
    Image.fromarray(noisy).save(out := io.BytesIO(), "jpeg", quality=87)
    return out.getvalue()


@generated
def large(path):
    write_photos(path, LARGE_RECORDS)


def write_photos(path, count):
    random = np.random.default_rng(0)
    images = [_jpeg(random, seed) for seed in range(64)]
    with path.open("wb") as file:
        for number in range(count):
            labels = random.integers(len(CLASSES), size=random.integers(1, 10))
            (xmin, xmax), (ymin, ymax) = np.sort(random.uniform(0, 1, (2, 2, len(labels))), axis=1)
            corners = {"xmin": xmin, "ymin": ymin, "xmax": xmax, "ymax": ymax}
            record = {
                "image/height": 480,
                "image/width": 640,
                "image/filename": f"{number:06d}.jpg",
                "image/source_id": str(number),
                "image/encoded": images[number % len(images)],
                "image/format": "jpeg",
                **{f"image/object/bbox/{name}": Feature.of_floats(side) for name, side in corners.items()},
                "image/object/class/text": [CLASSES[label] for label in labels],
                "image/object/class/label": Feature.of_ints(labels + 1),
            }
            file.write(frame(encode_example(features(record))))
