"""The checks: what they find of planted copies, and how long they take.

Set CURATOR_BENCH_PHOTOS to a folder to add its JPEGs to scikit-image's photographs, and CLEANVISION_PYTHON to
an interpreter that has cleanvision to time that on the same images.
"""

import itertools
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from curator.audit import CHECKS, run_audit
from curator.audit.duplicates.groups import DuplicateGroups
from curator.containers import write_tfrecord
from curator.document.query import query_for
from curator.jobs import SILENT
from curator.layouts.image import pixels
from curator.messages import encode_example
from curator.opening import open_document
from tests.benchmarks import workloads
from tests.benchmarks.measuring import best, command, empty_cache, longest_stall
from tests.support.datasets import detection_record, features, payloads, write_examples
from tests.support.documents import setting
from tests.support.photographs import COPIES, jpeg, photographs, planted_signatures, tiles

MILLION, JPEGS = 1_000_000, 2000
NEAR = "duplicate-near"
_CLEANVISION = "import sys, cleanvision; cleanvision.Imagelab(sys.argv[1]).find_issues(verbose=False)"


def planted_copies(folder):
    more = sorted(Path(extra).rglob("*.jpg")) if (extra := os.environ.get("CURATOR_BENCH_PHOTOS")) else []
    originals = tiles([*photographs(), *(Image.open(path).convert("RGB") for path in more)])
    rng, count = np.random.default_rng(1), len(originals)
    for kind, copy in COPIES.items():
        images = [*map(jpeg, originals), *(copy(each, rng) for each in originals)]
        with open_document([write_examples(folder / kind, [{"image": data} for data in images])]) as document:
            groups = [group.tolist() for group in run_audit(document.snapshot).findings.groups(NEAR)]
        found = sum(number + count in group for group in groups for number in group)
        false = sum(len({number % count for number in group}) - 1 for group in groups)
        result = f"{found / count:.1%} found, {false / count:.1%} false"
        yield f"Copies of {count} photographs, {kind}", result, "95% found, under 1% false"


def million_signatures():
    (signatures, copies), found = planted_signatures(MILLION, 400), []
    time = best(lambda: found.append(DuplicateGroups.find(signatures, True, SILENT).near), repeats=1)
    recall = (found[0][:copies] == found[0][-copies:]).mean()
    yield "Grouping a million signatures", f"{time}, {recall:.1%} of {copies} copies found", "60 s"


@workloads.generated
def photos(path):
    """Crops of real photographs, turned so that few are alike, with grain to give them a usual size."""
    rng, sources, records = np.random.default_rng(0), photographs(), []
    grain = rng.normal(0, 5, (480, 640, 3)).astype(np.int16)
    for source in itertools.islice(itertools.cycle(sources), JPEGS):
        left, top = rng.uniform(0.15, 0.45, 2) * source.size
        box = left, top, left + 0.4 * source.width, top + 0.3 * source.height
        piece = np.asarray(source.rotate(rng.uniform(0, 360)).resize((640, 480), box=box))
        image = Image.fromarray((piece + grain).clip(0, 255).astype(np.uint8))
        record = detection_record(size=(320, 240)) | {"image/width": 640, "image/height": 480}
        del record["image/key/sha256"]
        records.append(record | {"image/encoded": jpeg(image)})
    write_examples(path, records)


def all_checks(folder):
    path = photos()
    ours = best(lambda: command("check", path), empty_cache, repeats=2)
    yield f"curator check, {JPEGS:,} 640×480 JPEGs", ours, ""
    yield "  again, from the cache", best(lambda: command("check", path), repeats=1), ""
    with open_document([path]) as document:
        empty_cache()
        stall = longest_stall(lambda: run_audit(document.snapshot))
        yield "  longest stall of another thread", f"{1000 * stall:.0f} ms", ""
        if python := os.environ.get("CLEANVISION_PYTHON"):
            for number, payload in enumerate(payloads(path)):
                image = document.dataset.decode(payload)["image/encoded"].values[0]
                (folder / f"{number}.jpg").write_bytes(image)
            line = [python, "-c", _CLEANVISION, folder]
            theirs = best(lambda: subprocess.run(line, check=True, capture_output=True), repeats=1)
            ratios = f"{theirs.wall / ours.wall:.1f}× ({theirs.cpu / ours.cpu:.1f}× in CPU)"
            yield "  cleanvision on the same images", f"{theirs}: {ratios}", "10×"


@workloads.generated
def faces(path):
    """A million records, each with two boxes and their ten landmarks, and a black image."""
    rng, variants = np.random.default_rng(0), []
    for _ in range(500):
        corners = rng.uniform(0, 100, (2, 2))
        record = detection_record(boxes=np.hstack([corners, corners + rng.uniform(60, 100, (2, 2))]))
        record["image/encoded"] = pixels.encode(np.zeros((240, 320), np.uint8))
        variants.append(encode_example(features(record)))
    write_tfrecord(path, itertools.islice(itertools.cycle(variants), MILLION))


def column_checks(title, path, changes):
    names = [name for name, check in CHECKS.items() if not check.needs_pixels]
    with open_document([path]) as document:
        query, audits = query_for(document.snapshot), []
        time = best(lambda: audits.append(run_audit(query, checks=names)), repeats=2)
        yield f"Checks without pixels, a million {title}", time, "3 s"
        edited = (document.snapshot.plus(setting([number], changes)) for number in itertools.repeat(500_000))
        yield "  rechecking one record", best(lambda: audits[0].rechecked(next(edited), [500_000])), ""


def run():
    """Rows of measure, result and target."""
    with tempfile.TemporaryDirectory() as copies, tempfile.TemporaryDirectory() as unpacked:
        return [
            *planted_copies(Path(copies)),
            *million_signatures(),
            *all_checks(Path(unpacked)),
            *column_checks("MTCNN crops", workloads.small(), {"image/label": 1}),
            *column_checks("records of two faces", faces(), {"image/object/bbox/xmax": [0.0, 0.9]}),
        ]
