"""A new pass over the images, and a check of its results, need no change to the audit."""

import numpy as np

from curator.audit import CHECKS, Check, run_audit
from curator.audit.checks.stages import Stage
from curator.audit.findings import Hits
from curator.audit.providers import Provider
from curator.dataset.passes import ImagePass, run_pass
from curator.layouts import Frame
from curator.opening import open_document
from tests.support.datasets import write_examples
from tests.support.documents import setting


def grey_record(level):
    return {"image/encoded": bytes([level]) * 48, "image/height": 4, "image/width": 4, "image/channels": 3}


class BrightnessPass(ImagePass):
    key = ("brightness", 1)

    def __init__(self):
        self.decoded = 0

    def measure(self, layout, records, count):
        self.decoded += count
        return np.array([Frame(layout, record).image.pixels().mean() for record in records])

    def to_buffers(self, result):
        return [result.tobytes()]

    def from_buffers(self, buffers):
        return np.frombuffer(buffers[0])


class Brightness(Provider):
    cost = 5
    decodes_images = True

    def __init__(self):
        self.image_pass = BrightnessPass()

    def compute(self, request, provided, progress):
        snapshot = request.snapshot
        parts = run_pass(self.image_pass, snapshot.dataset, snapshot.layout, progress, request.executor)
        return np.concatenate(parts)

    def update(self, old, change, provided, progress):
        records = map(change.snapshot.record, change.records.tolist())
        new = old.copy()
        new[change.records] = self.image_pass.measure(change.snapshot.layout, records, len(change.records))
        return new


def test_it_is_run_cached_and_kept_true(tmp_path, monkeypatch):
    brightness = Brightness()

    def find(evidence):
        yield Hits.at(evidence.provided[brightness][evidence.numbers] > 200, evidence.numbers, "Bright.")

    check = Check("bright", "Bright", "warning", "", find, stage=Stage((brightness,)))
    monkeypatch.setitem(CHECKS, check.name, check)
    records = [grey_record(250 if number == 7 else number) for number in range(40)]
    with open_document([write_examples(tmp_path / "data", records)]) as document:
        for _ in range(2):
            audit = run_audit(document.snapshot, checks=["bright"])
            assert audit.findings.records("bright").tolist() == [7]
        edited = document.snapshot.plus(setting(3, grey_record(222)))
        assert audit.rechecked(edited, [3]).findings.records("bright").tolist() == [3, 7]
    assert check.needs_pixels
    assert brightness.image_pass.decoded == 41
