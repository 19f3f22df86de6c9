"""Checks of labels, and of the classes of boxes. Each distinct pair of id and text is judged once."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from curator.audit.checks.thresholds import Threshold, tunable
from curator.audit.evidence import Evidence, baseline
from curator.audit.findings import Hits
from curator.audit.objects import Classes
from curator.document import Snapshot
from curator.layouts import Label
from curator.object_class import ObjectClass

_HIDDEN_LABEL = -1
"""What TensorFlow Datasets gives the records of a test split."""
_Judge = Callable[[Classes, ObjectClass], str | None]


def unknown(evidence: Evidence) -> Iterator[Hits]:
    layout = evidence.layout

    def judge(classes: Classes, class_: ObjectClass) -> str | None:
        if not classes.names or (layout.traits.described_by_tfds and class_.id == _HIDDEN_LABEL):
            return None
        if class_.id is None and class_.name not in classes.known_texts:
            return f"Class “{class_.name}” is not in the label map."
        if class_.id is not None and class_.id not in classes.names:
            return f"Class {class_.id} is not among the known classes."
        return None

    if knows_every_class(evidence.snapshot):
        yield from _judge_each_class(evidence, judge)


def knows_every_class(snapshot: Snapshot) -> bool:
    """Whether the class names are all that there are, and not just those that the first records give."""
    layout = snapshot.layout
    has_names = bool(layout.class_names or layout.label.names)
    return has_names and (_has_class_list(snapshot) or layout.traits.lists_every_class)


def _has_class_list(snapshot: Snapshot) -> bool:
    """Whether the class names come from a label map, or from an annotation set."""
    return bool(snapshot.layout.label_map or snapshot.dataset.sources[0].class_names)


def text_mismatch(evidence: Evidence) -> Iterator[Hits]:
    """Find texts that are not their id's. The label map decides if it knows the text, else the majority."""
    usual = _usual_texts(evidence)

    def judge(classes: Classes, class_: ObjectClass) -> str | None:
        if class_.id is None or class_.name is None:
            return None
        is_mapped = _has_class_list(evidence.snapshot) and class_.name in classes.known_texts
        expected = (classes.names if is_mapped else usual[classes.noun]).get(class_.id, class_.name)
        if class_.name == expected:
            return None
        return f"The text is “{class_.name}”, and class {class_.id} is “{expected}”."

    yield from _judge_each_class(evidence, judge)


@tunable(share=Threshold(0.05, 0, 1, "A class is rare below this share of the median class's count"))
def rare(evidence: Evidence, share: float) -> Iterator[Hits]:
    counts = _class_counts(evidence)

    def judge(classes: Classes, class_: ObjectClass) -> str | None:
        count, median = counts[classes.noun].get(class_.key, (0, 0))
        if count >= share * median:
            return None
        name = class_.name or classes.names.get(class_.id or 0) or class_.id
        return f"Class “{name}” has {count:,} of its kind, where {median:,} is usual."

    yield from _judge_each_class(evidence, judge)


def sorted_by_label(evidence: Evidence) -> Iterator[Hits]:
    """Find a dataset that is not shuffled. MTCNN rightly keeps a file for each label, and draws from all."""
    codes = evidence.labels.codes
    codes = codes[codes != 0]
    shares = np.bincount(codes) / max(len(codes), 1)
    expected = (len(codes) - 1) * (1 - (shares**2).sum())
    seen = int((codes[1:] != codes[:-1]).sum())
    if expected >= 15 and seen < expected / 5 and not evidence.holds_crops:
        yield Hits.of_dataset(
            f"The label changes {seen:,} times from one record to the next. "
            f"Shuffled, it would change about {expected:,.0f} times."
        )


def _judge_each_class(evidence: Evidence, judge: _Judge) -> Iterator[Hits]:
    for classes in _labels_and_box_classes(evidence):
        verdicts = [None, *(judge(classes, class_) for class_ in classes.distinct[1:])]
        if any(verdicts):
            where = np.array([verdict is not None for verdict in verdicts])[classes.codes]
            template = "Box {object}: {verdict}" if classes.owners.within else "{verdict}"
            yield classes.owners.hits(where, template, verdict=np.array(verdicts, object)[classes.codes])


def _labels_and_box_classes(evidence: Evidence) -> tuple[Classes, Classes]:
    return evidence.labels, evidence.box_classes


@baseline
def _usual_texts(evidence: Evidence) -> dict[str, Mapping[int, str]]:
    """Find, for each id, the text that it has more than half of the time."""
    usual: dict[str, Mapping[int, str]] = {}
    for classes in _labels_and_box_classes(evidence):
        totals = classes.totals()
        usual[classes.noun] = {
            class_.id: class_.name
            for class_, count in classes.counts.items()
            if class_.id is not None and class_.name and 2 * count > totals[class_.key]
        }
    return usual


@baseline
def _class_counts(evidence: Evidence) -> dict[str, dict[Label | None, tuple[int, int]]]:
    """Return, for each class, its count and the median class's."""
    found = {}
    for classes in _labels_and_box_classes(evidence):
        totals = classes.totals()
        median = sorted(totals.values())[len(totals) // 2] if totals else 0
        found[classes.noun] = {key: (count, median) for key, count in totals.items()}
    return found
