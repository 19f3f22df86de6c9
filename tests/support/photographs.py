"""Distinct pieces of real photographs, and the kinds of copy that turn up in datasets."""

import io
from importlib.resources import files

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from curator.audit.duplicates.similarity import THUMBNAIL_SIDE
from curator.audit.signatures import Signatures, compute_signatures
from curator.layouts import Layout
from curator.layouts.layout import ImageSpec
from tests.support.datasets import features

_NAMES = (
    *("astronaut.png", "brick.png", "camera.png", "chelsea.png", "coffee.png", "coins.png", "grass.png"),
    *("gravel.png", "hubble_deep_field.jpg", "ihc.png", "motorcycle_left.png", "retina.jpg", "rocket.jpg"),
)


def photographs():
    """Those that come with scikit-image."""
    return [Image.open(files("skimage") / "data" / name).convert("RGB") for name in _NAMES]


def tiles(photos, width=160, height=120):
    """Pieces that do not overlap, without those that are all but flat."""
    pieces = [
        photo.crop((x, y, x + width, y + height))
        for photo in photos
        for y in range(0, photo.height - height + 1, height)
        for x in range(0, photo.width - width + 1, width)
    ]
    ranges = [piece.convert("L").resize((16, 16)).getextrema() for piece in pieces]
    return [piece for piece, (low, high) in zip(pieces, ranges, strict=True) if high - low >= 16]


def jpeg(image, quality=90, **options):
    out = io.BytesIO()
    image.save(out, "JPEG", quality=quality, **options)
    return out.getvalue()


def _cropped(image, rng):
    """By 5 to 10% of each side, shared at random between its two ends."""
    width, height = image.size
    (across, down), (left, top) = (
        rng.uniform(0.05, 0.1, 2) * image.size,
        rng.choice([0, 0.5, 1, rng.random()], 2),
    )
    return image.crop((across * left, down * top, width - across * (1 - left), height - down * (1 - top)))


def _resized(image, rng):
    scale = rng.choice([0.5, 0.75, 1.5])
    return image.resize((round(image.width * scale), round(image.height * scale)))


COPIES = {
    "re-encoded": lambda image, rng: jpeg(image, int(rng.integers(30, 76))),
    "resized": lambda image, rng: jpeg(_resized(image, rng)),
    "brightened": lambda image, rng: jpeg(ImageEnhance.Brightness(image).enhance(rng.uniform(1.1, 1.3))),
    "mirrored": lambda image, rng: jpeg(ImageOps.mirror(image)),
    "cropped": lambda image, rng: jpeg(_cropped(image, rng)),
}


def planted_signatures(count, copies):
    """Signatures of which the last `copies` are copies of the first, each kind in turn.

    Those are of real photographs. The rest are of random images with the same spectrum as photographs have.
    """
    rng, originals = np.random.default_rng(0), tiles(photographs(), 128, 96)[:copies]
    kinds = list(COPIES.values())
    images = [*map(jpeg, originals), *(kinds[n % len(kinds)](each, rng) for n, each in enumerate(originals))]
    real = compute_signatures(
        Layout("", image=ImageSpec("image")), (features({"image": data}) for data in images), len(images)
    )
    signatures, copies = Signatures.empty(count), len(originals)
    signatures.facts[:] = real.facts[0]
    signatures.facts["digest"] = np.arange(1, count + 1)
    waves = np.cos(
        np.pi * np.outer(np.arange(THUMBNAIL_SIDE), np.arange(THUMBNAIL_SIDE) + 0.5) / THUMBNAIL_SIDE
    ).astype(np.float32)
    spectrum = (1 / np.hypot(*np.indices((THUMBNAIL_SIDE, THUMBNAIL_SIDE))).clip(1) ** 1.3).astype(np.float32)
    for part in np.array_split(signatures.thumbnails, count // 10_000 + 1):
        noise = waves.T @ (rng.standard_normal(part.shape, np.float32) * spectrum) @ waves
        noise -= noise.min(axis=(1, 2), keepdims=True)
        part[:] = noise * (255 / noise.max(axis=(1, 2), keepdims=True))
    rows = np.r_[:copies, count - copies : count]
    signatures.facts[rows], signatures.thumbnails[rows] = real.facts, real.thumbnails
    return signatures, copies
