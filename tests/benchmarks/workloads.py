"""The datasets that are measured, generated once. CURATOR_BENCH_SCALE=0.2 makes them a fifth as long."""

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

from curator.containers.tfrecord import frame, write_tfrecord
from curator.layouts.image import pixels
from curator.messages import Feature, encode_example
from curator.messages.annotated import AnnotatedDatum
from curator.messages.registry import SEQUENCE_EXAMPLE
from tests.support.datasets import datum, features, picture, write_lmdb

FOLDER = Path(os.environ.get("CURATOR_BENCH_DIR") or platformdirs.user_cache_path("curator-benchmarks"))
SCALE = float(os.environ.get("CURATOR_BENCH_SCALE") or 1)
SMALL_RECORDS, LARGE_RECORDS = round(1_000_000 * SCALE), round(20_000 * SCALE)
BOXED_IMAGES = round(200_000 * SCALE)
FRAMES_IN_SEQUENCE = 10
CLASSES = ("cat", "dog", "person", "bicycle", "traffic light")
_VARIANTS = 8192


def folder():
    FOLDER.mkdir(parents=True, exist_ok=True)
    return FOLDER


def generated(write):
    """A function that gives the workload's path, and writes it first if it is not there."""

    @functools.wraps(write)
    def path():
        target = folder() / ("" if SCALE == 1 else f"scale-{SCALE}") / write.__name__
        if not target.exists():
            target.parent.mkdir(exist_ok=True)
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
    write_lmdb(path, _repeated(variants, SMALL_RECORDS))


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


@functools.cache
def _boxed_images():
    """Small JPEGs with 1 to 9 boxes, so that the boxes are most of the work: each image, labels and sides."""
    random, images = np.random.default_rng(0), []
    for seed in range(100 * FRAMES_IN_SEQUENCE):
        labels = np.sort(random.integers(1, len(CLASSES) + 1, size=random.integers(1, 10)))
        (xmin, xmax), (ymin, ymax) = np.sort(random.uniform(0, 1, (2, 2, len(labels))), axis=1)
        corners = {"xmin": xmin, "ymin": ymin, "xmax": xmax, "ymax": ymax}
        sides = {name: Feature.of_floats(side) for name, side in corners.items()}
        image = Feature.of_bytes([pixels.encode(picture(32, 24, seed), "jpeg")])
        images.append((image, Feature.of_ints(labels), sides))
    return images


def _repeated(payloads, count):
    return itertools.islice(itertools.cycle(payloads), count)


@generated
def boxed_examples(path):
    records = [
        {"image/encoded": image, "image/height": 24, "image/width": 32, "image/object/class/label": labels}
        | {f"image/object/bbox/{name}": side for name, side in sides.items()}
        for image, labels, sides in _boxed_images()
    ]
    write_tfrecord(path, _repeated([encode_example(features(record)) for record in records], BOXED_IMAGES))


@generated
def annotated_datums(path):
    records = [
        {"datum/data": image, "datum/height": 24, "datum/width": 32, "datum/channels": 3, "datum/encoded": 1}
        | {"type": 0, "object/label": labels, "object/difficult": Feature.of_ints([0] * len(labels))}
        | {f"object/{name}": side for name, side in sides.items()}
        for image, labels, sides in _boxed_images()
    ]
    payloads = [AnnotatedDatum().encode(features(record)) for record in records]
    write_lmdb(path, _repeated(payloads, BOXED_IMAGES))


@generated
def sequences(path):
    """MediaPipe's, with a time for each frame and for each step of regions."""
    payloads = []
    times = Feature.of_steps([Feature.of_ints([40_000 * step]) for step in range(FRAMES_IN_SEQUENCE)])
    for start in range(0, len(_boxed_images()), FRAMES_IN_SEQUENCE):
        images, labels, sides = zip(*_boxed_images()[start : start + FRAMES_IN_SEQUENCE], strict=True)
        record = {"image/height": 24, "image/width": 32, "image/timestamp": times, "region/timestamp": times}
        record |= {"image/encoded": Feature.of_steps(images), "region/label/index": Feature.of_steps(labels)}
        for name in sides[0]:
            record[f"region/bbox/{name}"] = Feature.of_steps([each[name] for each in sides])
        payloads.append(SEQUENCE_EXAMPLE.encode(features(record)))
    write_tfrecord(path, _repeated(payloads, BOXED_IMAGES // FRAMES_IN_SEQUENCE))
