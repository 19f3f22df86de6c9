"""Datasets and records as plain values, for the command line's JSON and the window's panels."""

from typing import Any

import numpy as np

from curator.containers import Form
from curator.dataset.dataset import Dataset
from curator.dataset.paths import missing_shards
from curator.geometry import REGION_KINDS, Instance
from curator.jobs import SILENT, Progress
from curator.layouts import Frame, Layout, Undecodable
from curator.messages import Feature, Kind
from curator.messages.values import as_text
from curator.text import first_few


def describe_dataset(
    dataset: Dataset, layout: Layout, verify: bool, progress: Progress = SILENT
) -> dict[str, Any]:
    """Count the records and say how they are stored. With `verify`, every checksum is checked too."""
    if verify:
        records, damage = dataset.verify(progress)
    else:
        dataset.index(progress)
        records = len(dataset)
        damage = dataset.damage
    form = dataset.form
    return {
        "container": form.container,
        "compression": form.compression,
        "message": dataset.message.name,
        "dialect": dataset.message.dialect,
        "records": records,
        "layout": layout.name,
        "evidence": list(layout.evidence),
        "features": {name: kind.value for name, kind in dataset.sample().kinds.items()},
        "damage": [{"file": str(each.file), "offset": each.offset, "reason": each.reason} for each in damage],
        "unread": unread_parts(dataset),
        "sources": [{"file": str(source.path), "records": len(source)} for source in dataset.sources],
        "missing_shards": missing_shards(dataset.paths),
    }


def left_out_parts(dataset: Dataset, form: Form | None) -> list[str]:
    """Name what the indexed sources hold beside their records, and that a copy in this form would lack."""
    parts = {source: list(source.left_out_of(form)) for source in dataset.sources}
    return [f"{first_few(names)} of {source.path.name}" for source, names in parts.items() if names]


def unread_parts(dataset: Dataset) -> list[str]:
    """Name what the indexed sources hold beside their records, such as an LMDB's named databases."""
    return [f"{first_few(each.unread)} of {each.path.name}" for each in dataset.sources if each.unread]


def describe_frame(frame: Frame) -> dict[str, Any]:
    """Describe one frame's image, annotation and features."""
    annotation = frame.annotation
    size = frame.image.size
    try:
        channels = frame.image.shape[2]
        problem = None
    except Undecodable as error:
        channels = None
        problem = str(error) if frame.layout.has_image else None
    mask_problem = None
    try:
        instances = [annotation.whole_instance(index) for index in range(len(annotation))]
        class_areas = _class_areas(frame)
    except Undecodable as error:
        instances = list(annotation.instances)
        class_areas = {}
        mask_problem = str(error)
    return {
        "image": size and {"width": size[0], "height": size[1], "channels": channels},
        "image_problem": problem,
        "channel_means": frame.image.channel_means if channels else [],
        "frames": frame.count,
        "label": annotation.label,
        "label_name": annotation.label_name,
        "boxes": _boxes(instances),
        "landmarks": annotation.points.reshape(-1, 2).tolist(),
        "shapes": _shapes(instances),
        "class_areas": class_areas,
        "mask_problem": mask_problem,
        "features": {name: _values(feature) for name, feature in frame.whole.items()},
    }


def _boxes(instances: list[Instance]) -> list[dict[str, Any]]:
    """Describe each object's box. One that has only a polygon or the like gets the box around that."""
    boxes = []
    for each in instances:
        box = each.box or (each.region.bounds() if each.region else None)
        if box:
            boxes.append({"xyxy": list(box), "label": each.class_id, "name": each.name})
    return boxes


def _shapes(instances: list[Instance]) -> list[dict[str, Any]]:
    kinds = {kind: name for name, kind in REGION_KINDS.items()}
    shapes = []
    for index, each in enumerate(instances):
        region = each.region
        if region and (bounds := region.bounds()):
            xyxy = [float(edge) for edge in bounds]
            shapes.append({"kind": kinds[type(region)], "area": region.area(), "xyxy": xyxy, "object": index})
    return shapes


def _class_areas(frame: Frame) -> dict[str, int]:
    """Count the pixels of each value in the class mask."""
    plane = frame.class_mask()
    if plane is None:
        return {}
    values, counts = np.unique(plane, return_counts=True)
    return dict(zip(map(str, values.tolist()), counts.tolist(), strict=True))


def _values(feature: Feature) -> list[Any]:
    """List a feature's values. Bytes that are not short text are given by their length."""
    if feature.steps is not None:
        return [_values(step) for step in feature.split_steps()]
    if feature.kind is Kind.FLOAT:
        return [float(str(value)) for value in feature.values]
    if feature.kind is Kind.INT:
        return list(feature.values.tolist())
    texts = [as_text(value) if len(value) <= 1 << 16 else None for value in feature.values]
    return [
        {"bytes": len(value)} if text is None else text
        for value, text in zip(feature.values, texts, strict=True)
    ]
