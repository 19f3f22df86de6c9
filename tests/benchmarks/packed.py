"""The same photos in each packed format: first thumbnails beside TFRecord, and a scan beside its own library.

CURATOR_BENCH_PHOTOS sets how many photos there are. CURATOR_BENCH_FORMATS, with commas, chooses the formats.
CURATOR_BENCH_MXNET_PYTHON names the Python of an environment that has MXNet.
"""

import os
import shutil
import subprocess
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pyarrow import parquet as pq

from curator.containers import container_named
from curator.export import Plan, export
from curator.messages.generated import example_pb2
from curator.opening import open_document
from tests.benchmarks import workloads
from tests.benchmarks.measuring import Time, best, cold_scan
from tests.benchmarks.window import quickest_launches

PHOTOS = int(os.environ.get("CURATOR_BENCH_PHOTOS", workloads.LARGE_RECORDS))


class Peer(NamedTuple):
    """A format's own library."""

    name: str
    read: Callable
    """Takes the workload's file, and reads the fields that a scan does. It decodes no image."""
    options: dict = {}  # noqa: RUF012 - nothing changes it.
    """Further settings of the export that writes the workload."""
    times_itself: bool = False
    """Whether `read` runs in another process and returns its `Time`, or None if the library is not there."""
    without_images: Callable | None = None
    """Reads the annotations alone, which is less than a scan does."""


def _read_webdataset(path):
    import webdataset

    for _ in webdataset.WebDataset(str(path), shardshuffle=False).decode(only=["json"]):
        pass


def _time_mxnet(path):
    python = os.environ.get("CURATOR_BENCH_MXNET_PYTHON")
    if not python:
        return None
    script = Path(__file__).with_name("mxnet_peer.py")
    said = subprocess.run([python, script, path], check=True, capture_output=True).stdout
    return Time(*map(float, said.split()))


def _datasets():
    os.environ["HF_HUB_OFFLINE"] = "1"
    import datasets

    return datasets


def _read_parquet(path, with_images=True):
    """Streaming spares the library from first copying the file to its cache."""
    columns = [name for name in pq.read_schema(path).names if with_images or name != "image"]
    _read_rows(_datasets().IterableDataset.from_parquet(str(path), columns=columns), with_images)


def _read_arrow(path, with_images=True):
    rows = _datasets().Dataset.from_file(str(path))
    _read_rows(rows if with_images else rows.remove_columns("image"), with_images)


def _read_rows(rows, with_images):
    """The library can tell an image's format, size and bytes only by reading it."""
    if with_images:
        rows = rows.cast_column("image", _datasets().Image(decode=False))
    for _ in rows.iter(1000):
        pass


def _read_array_record(path):
    from array_record.python.array_record_module import ArrayRecordReader

    with closing(ArrayRecordReader(str(path))) as reader:
        count = reader.num_records()
        for start in range(0, count, 256):
            for payload in reader.read(start, min(start + 256, count)):
                features = example_pb2.Example.FromString(payload).features.feature
                for feature in features.values():
                    list(getattr(feature, feature.WhichOneof("kind")).value)


def _read_hdf5(path):
    """Read every array but the pixels, which a scan leaves out too."""
    import h5py

    def read(name, item):
        if isinstance(item, h5py.Dataset) and name != "data":
            item[()]

    with h5py.File(path) as file:
        file.visititems(read)


PEERS = {
    "hf-parquet": Peer("datasets", _read_parquet, without_images=partial(_read_parquet, with_images=False)),
    "hf-arrow": Peer("datasets", _read_arrow, without_images=partial(_read_arrow, with_images=False)),
    "webdataset": Peer("webdataset", _read_webdataset),
    "recordio": Peer("MXNet", _time_mxnet, times_itself=True),
    "array_record": Peer("array_record", _read_array_record),
    "hdf5": Peer("h5py", _read_hdf5, {"resize": "128x96"}),  # Its pixels are raw.
}
"""By export format."""


def workload(format_, **options):
    """The photos in one format, written once."""
    folder = workloads.folder() / f"packed-{PHOTOS}" / format_
    name = "photos" + container_named(format_).suffix
    if not folder.exists():
        staged = folder.with_suffix(".partial")
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir(parents=True)
        if format_ == "tfrecord":
            workloads.write_photos(staged / name, PHOTOS)
        else:
            with open_document([workload("tfrecord")]) as document:
                export(document.snapshot, staged / name, Plan(format=format_, allow_loss=True, **options))
        staged.rename(folder)
    return folder / name


def _thumbnail_rows(paths):
    probes = {format_: ("-m", "tests.support.stall_probe", path) for format_, path in paths.items()}
    times = quickest_launches(probes)
    for format_, seconds in times.items():
        ratio = f"{seconds / times['tfrecord']:.2f}x TFRecord's time; target 1x"
        yield f"{format_}: launch to first thumbnails", f"{seconds:.2f} s", ratio


def _scan_rows(format_, path):
    peer = PEERS[format_]
    theirs = peer.read(path) if peer.times_itself else best(partial(peer.read, path))
    ours = cold_scan(path)
    if theirs is None:
        yield f"{format_}: index, verify, columns", ours, f"{peer.name} is not there to compare with"
        return
    ratio = f"{theirs.wall / ours.wall:.2f}x {peer.name} (CPU {theirs.cpu / ours.cpu:.2f}x); target 1x"
    yield f"{format_}: {peer.name}", theirs
    if peer.without_images:
        yield f"{format_}: {peer.name}, annotations alone", best(partial(peer.without_images, path))
    yield f"{format_}: index, verify, columns", ours, ratio


def run():
    chosen = os.environ.get("CURATOR_BENCH_FORMATS")
    formats = chosen.split(",") if chosen else list(PEERS)
    paths = {format_: workload(format_, **PEERS[format_].options) for format_ in formats}
    rows = [row for format_, path in paths.items() for row in _scan_rows(format_, path)]
    return [("Photos", f"{PHOTOS:,}"), *rows, *_thumbnail_rows({"tfrecord": workload("tfrecord"), **paths})]
