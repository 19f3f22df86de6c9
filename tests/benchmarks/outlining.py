"""How well and how quickly SAM outlines objects. It needs the extra "models", and downloads nothing.

CURATOR_BENCH_COCO names a COCO file with polygons.
"""

import os
import time
from pathlib import Path

import numpy as np

from curator.geometry import Mask, Polygon
from curator.geometry.conversions import convert
from curator.geometry.filling import fill
from curator.models.catalogue import SEGMENTER, Model, find_model
from curator.models.outlining import Click, Outliner, Prompt, shape_of
from curator.models.worker import Worker
from curator.opening import open_document

LEAST_AREA = 1024
"""COCO calls anything less small."""
MOST_IMAGES = 50
OBJECTS_AN_IMAGE = 3


def cpu_seconds(worker):
    """Of this process and the worker, by Linux's count."""
    fields = Path(f"/proc/{worker._process._child.pid}/stat").read_text().rpartition(")")[2].split()
    return time.process_time() + (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def overlap(found, truth):
    union = found.united(truth).area()
    return (found.area() + truth.area() - union) / union


def deepest(mask, includes=True):
    """A click as far from the edge as can be."""
    mask = mask.trimmed()
    inner = np.pad(mask.inside, 1)
    while inner.any():
        y, x = divmod(int(inner.argmax()), inner.shape[1])
        inner = np.logical_and.reduce(
            [inner, *(np.roll(inner, by, axis) for by in (1, -1) for axis in (0, 1))]
        )
    return Click(mask.left + x - 0.5, mask.top + y - 0.5, includes)


def corrected(prompt, found, truth):
    missed, extra = truth.without(found), found.without(truth)
    return prompt.with_click(deepest(missed) if missed.area() >= extra.area() else deepest(extra, False))


def objects_of(annotation):
    regions = filter(None, map(annotation.region, range(len(annotation))))
    masks = [convert(each, Mask, annotation.size).shape for each in regions if each.area() >= LEAST_AREA]
    return masks[:OBJECTS_AN_IMAGE]


def scores_of(outliner, truth):
    """The IoU after each kind of prompt. A further click goes where the mask is most wrong."""
    boxed = outliner.mask(Prompt(truth.bounds()))
    scores = {"box": overlap(boxed, truth)}
    if boxed.area():
        polygon = shape_of(boxed, Polygon, outliner.size)
        scores["box, as a polygon"] = overlap(fill(polygon, outliner.size), truth)
    scores["box and a click"] = overlap(outliner.mask(corrected(Prompt(truth.bounds()), boxed, truth)), truth)
    prompt, found = Prompt(), Mask.empty()
    for name in ("one click", "two clicks", "three clicks"):
        prompt = corrected(prompt, found, truth)
        found = outliner.mask(prompt)
        scores[name] = overlap(found, truth)
    return scores


def run():
    path = os.environ.get("CURATOR_BENCH_COCO")
    if not path:
        return ["Set CURATOR_BENCH_COCO to a COCO file with polygons."]
    scores, embedding, clicking = {}, [], []
    with Worker() as worker, open_document([Path(path)]) as document:
        model = find_model(worker, SEGMENTER)
        if not isinstance(model, Model):
            return [f"Download {model} first, as `make test-models` does."]
        for number in range(min(len(document.snapshot), MOST_IMAGES)):
            frame = document.snapshot.frame(number)
            outliner = Outliner(worker, model, frame.image.pixels())
            start = cpu_seconds(worker)
            outliner.prepare()
            embedding.append(cpu_seconds(worker) - start)
            for truth in objects_of(frame.annotation):
                for name, score in scores_of(outliner, truth).items():
                    scores.setdefault(name, []).append(score)
                prompt = Prompt(clicks=(deepest(truth),))
                start = cpu_seconds(worker)
                shape_of(outliner.mask(prompt).united(truth), Polygon, outliner.size)
                clicking.append(cpu_seconds(worker) - start)
    return [
        ("Embed an image", f"CPU {np.median(embedding):.1f} s"),
        ("A click, to its polygon", f"CPU {1000 * np.mean(clicking):.0f} ms"),
        *((f"Mask IoU, {name}", f"{np.mean(each):.3f} of {len(each)}") for name, each in scores.items()),
    ]
