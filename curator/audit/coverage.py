"""What the checks did not look at, so that "Nothing found" claims no more than is true."""

from collections.abc import Iterator

from curator.audit.checks import CHECKS
from curator.audit.checks.class_boxes import FEWEST_BOXES, FEWEST_RECORDS
from curator.audit.checks.classes import knows_every_class
from curator.audit.checks.images import FEWEST_TO_COMPARE
from curator.audit.checks.landmarks import FEWEST_SETS
from curator.audit.checks.shapes import why_values_are_not_judged
from curator.audit.findings import Findings
from curator.dataset.figures import has_shapes
from curator.document import Snapshot
from curator.embeddings.opinions import opinions_of
from curator.text import counted

_NAMED_AT_MOST = 6


def not_checked(snapshot: Snapshot, findings: Findings) -> list[str]:
    """Write a sentence for each group of checks that was left out, or had nothing to go by."""
    return [
        *snapshot.layout.gaps,
        *_left_out(snapshot, findings),
        *_without_images(snapshot, findings),
        *_without_classes(snapshot, findings),
        *_of_masks(snapshot, findings),
        *_too_few(snapshot, findings),
        *(gap for opinions in opinions_of(snapshot) for gap in opinions.gaps),
    ]


def _left_out(snapshot: Snapshot, findings: Findings) -> Iterator[str]:
    usual = [check for check in CHECKS.values() if check.can_run(snapshot)]
    absent = [check for check in usual if check.name not in findings.listings]
    if absent == [check for check in usual if check.needs_pixels]:
        shapes = ", or measure shapes," if has_shapes(snapshot.layout) else ""
        yield f"The checks that decode images{shapes} were not run."
    elif len(absent) > _NAMED_AT_MOST:
        yield f"{len(absent)} of the {counted(len(usual), 'check')} were not run."
    elif absent:
        yield f"Not run: {', '.join(check.name for check in absent)}."


def _without_images(snapshot: Snapshot, findings: Findings) -> Iterator[str]:
    if not snapshot.dataset.message.is_understood:
        yield "The records are of no known message, so only their checksums were checked."
    elif not any(CHECKS[name].needs_pixels for name in findings.listings):
        return
    elif not snapshot.layout.has_image:
        yield "The layout has no image, so no images or duplicates were checked."
    elif "image-blurred" in findings.listings and len(snapshot) - len(snapshot.dropped) < FEWEST_TO_COMPARE:
        needed = counted(FEWEST_TO_COMPARE, "image")
        yield f"Blur, exposure and odd sizes were not checked: that takes {needed} to compare."


def _too_few(snapshot: Snapshot, findings: Findings) -> Iterator[str]:
    """In a small dataset, name the checks that must first learn what is usual."""
    layout = snapshot.layout
    if len(snapshot) - len(snapshot.dropped) >= FEWEST_RECORDS:
        return
    compares_boxes = layout.boxes and not layout.traits.mtcnn_labels
    needs = (
        ("class-absent", compares_boxes, f"absent classes (under {FEWEST_RECORDS} records)"),
        ("box-odd-size", compares_boxes, f"sizes in a class of under {FEWEST_BOXES} boxes"),
        ("landmarks-odd-shape", layout.landmarks, f"shapes among under {FEWEST_SETS} sets of landmarks"),
    )
    if gaps := [gap for name, applies, gap in needs if applies and name in findings.listings]:
        yield f"Too few to check: {'; '.join(gaps)}."


def _without_classes(snapshot: Snapshot, findings: Findings) -> Iterator[str]:
    layout = snapshot.layout
    has_classes = layout.has_box_classes or layout.label.feature
    if has_classes and "label-unknown" in findings.listings and not knows_every_class(snapshot):
        refused = [note for note in layout.evidence if note.startswith("A label map was passed over")]
        yield " ".join(["Unknown classes were not checked: there is no label map.", *refused])


def _of_masks(snapshot: Snapshot, findings: Findings) -> Iterator[str]:
    masks = snapshot.layout.masks
    was_asked = masks.classes and "mask-value-unknown" in findings.listings
    if was_asked and (reason := why_values_are_not_judged(snapshot)):
        yield f"Unknown values in class masks were not checked: {reason}."
    if masks.instances and snapshot.dataset.imported and "mask-empty" in findings.listings:
        yield "An empty mask counts as no mask here."
