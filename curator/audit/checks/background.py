"""Checks for class 0, which the Object Detection API and SSD keep for the background."""

from collections.abc import Iterator
from pathlib import Path

from curator.arrays import Mask
from curator.audit.evidence import Evidence
from curator.audit.findings import Hits
from curator.layouts.background import misnamed_background, reserves_class_0


def class_zero(evidence: Evidence) -> Iterator[Hits]:
    """Find boxes and label maps that use class 0, where the reader reserves it."""
    layout = evidence.layout
    if evidence.snapshot.dataset.imported or not reserves_class_0(layout):
        return
    yield evidence.boxes.hits(_of_class_0(evidence), "Box {object} has class 0, which is the background.")
    name = misnamed_background(layout, layout.class_names)
    if name and layout.label_map and layout.label_map.lower().endswith((".pbtxt", ".prototxt")):
        yield Hits.of_dataset(
            f"{Path(layout.label_map).name} gives “{name}” id 0, which is the background's."
        )


def class_zero_imported(evidence: Evidence) -> Iterator[Hits]:
    """Warn of class 0 in an imported set. YOLO counts from 0, which is sound outside records."""
    layout = evidence.layout
    if not evidence.snapshot.dataset.imported or not reserves_class_0(layout):
        return
    if name := misnamed_background(layout, layout.class_names):
        yield Hits.of_dataset(f"“{name}” has id 0. Give it another before you export records.")
    else:
        yield evidence.boxes.hits(_of_class_0(evidence), "Box {object} has class 0.")


def _of_class_0(evidence: Evidence) -> Mask:
    """Say which boxes have class 0. One with no area only pads its list, and does not count."""
    has_area: Mask = (evidence.boxes.sides != 0).any(axis=0)
    return evidence.box_classes.have_id(0) & has_area
