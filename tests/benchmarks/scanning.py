"""`curator stats` with an empty cache, and its scan alone, beside each format's usual reader."""

from functools import partial

import lmdb
import numpy as np

from curator.messages.generated import caffe_bvlc_pb2
from curator.opening import open_document
from tests.benchmarks import workloads
from tests.benchmarks.measuring import (
    best,
    cold_scan,
    command,
    empty_cache,
    longest_stall,
    peak_bytes,
    scanned,
)


def with_tensorflow(path, compression=""):
    """Every feature parsed, in batches, on all cores. No image is decoded."""
    import tensorflow as tf

    fixed, ragged = tf.io.FixedLenFeature, tf.io.VarLenFeature
    is_small = path.name != "large"
    if is_small:
        spec = {
            "label": fixed([], tf.int64),
            "roi": fixed([4], tf.float32),
            "landmark": fixed([10], tf.float32),
        }
    else:
        spec = {name: fixed([], tf.int64) for name in ("height", "width")}
        spec |= {name: fixed([], tf.string) for name in ("filename", "source_id", "format")}
        spec |= {f"object/bbox/{name}": ragged(tf.float32) for name in ("xmin", "ymin", "xmax", "ymax")}
        spec |= {"object/class/text": ragged(tf.string), "object/class/label": ragged(tf.int64)}
    spec = {f"image/{name}": each for name, each in {"encoded": fixed([], tf.string), **spec}.items()}
    batches = tf.data.TFRecordDataset(str(path), compression).batch(4096 if is_small else 64)
    parsed = batches.map(lambda batch: tf.io.parse_example(batch, spec), num_parallel_calls=tf.data.AUTOTUNE)
    for _ in parsed.prefetch(tf.data.AUTOTUNE):
        pass


def with_cursor(path):
    """Every Datum parsed. No image is decoded."""
    datum = caffe_bvlc_pb2.Datum()
    with lmdb.open(str(path), readonly=True, lock=False) as database, database.begin() as reading:
        for _, value in reading.cursor():
            datum.ParseFromString(value)


def _cold_stats(path):
    return best(partial(command, "stats", path), empty_cache)


def _beside_peer(name, path, peer_name, read, target, scan_target=None):
    peer, stats, scan = best(partial(read, path)), _cold_stats(path), cold_scan(path)
    of_scan = f"; target {scan_target}x" if scan_target else ""
    yield f"{name}: {peer_name}", peer
    yield f"{name}: curator stats", stats, f"{peer.wall / stats.wall:.2f}x as fast; target {target}x"
    yield f"{name}: the scan alone", scan, f"{peer.wall / scan.wall:.2f}x as fast{of_scan}"
    yield f"{name}: from the cache", best(partial(scanned, path))


def _beside_examples():
    examples = workloads.boxed_examples()
    peer_stats, peer_scan = _cold_stats(examples), cold_scan(examples)
    yield "Examples with boxes: curator stats", peer_stats
    yield "Examples with boxes: the scan alone", peer_scan
    others = {"AnnotatedDatums": workloads.annotated_datums(), "SequenceExamples": workloads.sequences()}
    for name, path in others.items():
        stats, scan = _cold_stats(path), cold_scan(path)
        yield f"{name}: curator stats", stats, f"{stats.wall / peer_stats.wall:.2f}x as long; target 3x"
        yield f"{name}: the scan alone", scan, f"{scan.wall / peer_scan.wall:.2f}x as long"


def _slowest_record(path):
    empty_cache()
    with open_document([path]) as document:
        document.dataset.index()
        numbers = np.random.default_rng(0).integers(len(document.dataset), size=50).tolist()
        return max(best(partial(document.dataset.payload, number), repeats=1) for number in numbers)


def _costs(small, large, compressed):
    for path in (small, large):
        empty_cache()
        stall = longest_stall(partial(scanned, path))
        yield f"{path.name}: longest stall of another thread", f"{stall * 1000:.0f} ms", "target 20 ms"
    empty_cache()
    yield "small: peak memory of curator stats", f"{peak_bytes('stats', small) / 1e6:.0f} MB", "target 600 MB"
    yield "GZIP: slowest of 50 records", _slowest_record(compressed), "target 50 ms"


def run():
    small, large, compressed = workloads.small(), workloads.large(), workloads.compressed()
    return [
        *_beside_peer("small", small, "tf.data", with_tensorflow, 1.5),
        *_beside_peer("large", large, "tf.data", with_tensorflow, 1.3),
        *_beside_peer("Datums", workloads.datums(), "py-lmdb and protobuf", with_cursor, 0.7, 1.2),
        *_beside_peer("GZIP", compressed, "tf.data", partial(with_tensorflow, compression="GZIP"), 1.2),
        *_beside_examples(),
        *_costs(small, large, compressed),
    ]
