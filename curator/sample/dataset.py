"""The sample's scenes as a TFRecord in the layout of TensorFlow's Object Detection API."""

import hashlib
import io
from pathlib import Path

from curator.containers import write_tfrecord
from curator.errors import explaining
from curator.messages import Feature, encode_example
from curator.sample.faults import faulty_scene
from curator.sample.figures import LABELS, LANDMARK_NAMES
from curator.sample.pen import HEIGHT, WIDTH
from curator.sample.shapes import shape_features, with_fitting_boxes

RECORDS = 48

FILE_NAME = "sample.tfrecord"
_VISIBLE = 2


def write_sample(folder: Path) -> Path:
    """Write sample.tfrecord and label_map.pbtxt into the folder, and return the path of the first."""
    path = folder / FILE_NAME
    payloads = [_example(number) for number in range(RECORDS)]
    label_map = "".join(f'item {{\n  id: {label}\n  name: "{kind}"\n}}\n' for kind, label in LABELS.items())
    with explaining(f"write the sample to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "label_map.pbtxt").write_bytes(label_map.encode())
        write_tfrecord(path, payloads)
    return path


def _example(number: int) -> bytes:
    scene = faulty_scene(number)
    faces = with_fitting_boxes(number, scene.faces)
    points = [point for face in faces for point in face.landmarks]
    stream = io.BytesIO()
    scene.picture.save(stream, "JPEG", quality=92, subsampling="4:4:4")
    jpeg = stream.getvalue()
    return encode_example(
        {
            "image/encoded": Feature.of_bytes([jpeg]),
            "image/format": Feature.of_bytes(["jpeg"]),
            "image/height": Feature.of_ints([HEIGHT]),
            "image/width": Feature.of_ints([WIDTH]),
            "image/filename": Feature.of_bytes([f"scene-{number:02}.jpg"]),
            "image/key/sha256": Feature.of_bytes([hashlib.sha256(jpeg).hexdigest()]),
            "image/object/bbox/xmin": Feature.of_floats([face.box[0] / WIDTH for face in faces]),
            "image/object/bbox/ymin": Feature.of_floats([face.box[1] / HEIGHT for face in faces]),
            "image/object/bbox/xmax": Feature.of_floats([face.box[2] / WIDTH for face in faces]),
            "image/object/bbox/ymax": Feature.of_floats([face.box[3] / HEIGHT for face in faces]),
            "image/object/class/label": Feature.of_ints([LABELS[face.kind] for face in faces]),
            "image/object/class/text": Feature.of_bytes([face.kind for face in faces]),
            "image/object/difficult": Feature.of_ints([0] * len(faces)),
            "image/object/keypoint/x": Feature.of_floats([x / WIDTH for x, _ in points]),
            "image/object/keypoint/y": Feature.of_floats([y / HEIGHT for _, y in points]),
            "image/object/keypoint/visibility": Feature.of_ints([_VISIBLE] * len(points)),
            "image/object/keypoint/num": Feature.of_ints([len(LANDMARK_NAMES)] * len(faces)),
            "image/object/keypoint/text": Feature.of_bytes(list(LANDMARK_NAMES) * len(faces)),
            **shape_features(number, faces),
        }
    )
