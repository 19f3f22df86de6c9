"""Small sets of each kind, and their copies in the packed formats."""

from curator.compare.comparison import compare
from curator.compare.report import report
from curator.containers import container_named, export_containers
from curator.export import Plan, export
from curator.layouts.image import pixels
from curator.opening import open_document
from tests.support.datasets import detection_record, picture, write_examples

_UNPACKED = ("tfrecord", "lmdb", "prefixed")
PACKED = [each.format_name for each in export_containers() if each.format_name not in _UNPACKED]
RECORDS = 6
SIZE = (64, 48)
_BOXES = ((4, 6, 30, 40), (34, 8, 60, 28))


def _record(kind, seed):
    image = {"image/encoded": pixels.encode(picture(*SIZE, seed), "png"), "image/format": "png"}
    if kind == "labels":
        label = seed % 3
        return {**image, "image/class/label": label, "image/class/text": ("ant", "bee", "cow")[label]}
    record = detection_record(seed, _BOXES[: 1 + seed % 2], SIZE, keypoints=kind == "landmarks")
    others = ("image/key/sha256", "image/filename", "image/object/difficult", "image/object/track")
    return {name: values for name, values in record.items() if name not in others} | image


def write_set(folder, kind):
    """A TFRecord file of "boxes", "landmarks" or "labels", with no feature that a layout does not name."""
    return write_examples(folder / "set.tfrecord", [_record(kind, seed) for seed in range(RECORDS)])


def out_path(folder, format_):
    container = container_named(format_)
    return folder / ("set" + (container.suffix if container else ""))


def convert(source, folder, format_, executor=None, **options):
    """Export to a folder of its own. Returns the new dataset's path, and the report."""
    out = out_path(folder, format_)
    with open_document([source]) as document:
        return out, export(document.snapshot, out, Plan(format=format_, **options), executor=executor)


def packed_set(folder, format_, kind):
    source = write_set(folder / "source", kind)
    return convert(source, folder / format_, format_, allow_loss=True)[0]


def annotation_differences(one, other):
    """What `curator diff --annotations-only` lists."""
    with open_document([one]) as ours, open_document([other]) as theirs:
        return list(report(compare(ours.snapshot, theirs.snapshot, True)).records)
