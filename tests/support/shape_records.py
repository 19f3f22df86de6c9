"""Small records with polygons and masks, in the forms that other programs write."""

import io

import numpy as np
from PIL import Image

SIZE = WIDTH, HEIGHT = 32, 20
TRIANGLE = [2, 2, 12, 2, 2, 10]


def png(picture):
    out = io.BytesIO()
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(out, "PNG")
    return out.getvalue()


def photo():
    return png(np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8))


def block(left, top, width, height):
    plane = np.zeros((HEIGHT, WIDTH), np.uint8)
    plane[top : top + height, left : left + width] = 1
    return plane


def tao_record():
    return {
        "frame/encoded": [photo()],
        "frame/width": [WIDTH],
        "frame/height": [HEIGHT],
        "target/coordinates/x": [2.0, 12, 2, 20, 28, 28, 20],
        "target/coordinates/y": [2.0, 2, 10, 4, 4, 9, 9],
        "target/coordinates/index": [0, 0, 0, 1, 1, 1, 1],
        "target/object_class": [b"car", b"sign"],
        "target/occlusion": [1, 2],
    }


def detection_record():
    return {
        "image/encoded": [photo()],
        "image/width": [WIDTH],
        "image/height": [HEIGHT],
        "image/object/bbox/xmin": [2 / WIDTH, 20 / WIDTH],
        "image/object/bbox/ymin": [2 / HEIGHT, 4 / HEIGHT],
        "image/object/bbox/xmax": [12 / WIDTH, 28 / WIDTH],
        "image/object/bbox/ymax": [10 / HEIGHT, 9 / HEIGHT],
        "image/object/class/label": [1, 2],
        "image/object/area": [80.0, 40.0],
    }
