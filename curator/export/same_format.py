"""What becomes, in an export, of the parts of an annotation set that its records do not hold."""

import re
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from curator.arrays import Ints
from curator.errors import CannotHold, CuratorError
from curator.exchange.carriers import coco, labelme, voc, yolo
from curator.exchange.carriers.carrier import Carrier, CarryingWriter, Originals
from curator.exchange.patching import edit_annotations
from curator.exchange.source import SetSource
from curator.export.resolved_plan import ResolvedPlan
from curator.jobs import Progress
from curator.text import first_few

_CARRIERS = {"COCO": coco.CARRIER, "Pascal VOC": voc.CARRIER, "YOLO": yolo.CARRIER}
"""By the title of the format's readers."""
_LISTERS = {title: each.list_unread for title, each in _CARRIERS.items()} | {"labelme": labelme.list_unread}
_TELLS_OF_LOSS = re.compile(r"left out|passed over|not understood|became")
_MOST_NAMED = 30
_unread_parts: WeakKeyDictionary[SetSource, list[str]] = WeakKeyDictionary()
"""Listing them reads every annotation file, and a dialog previews at each change."""


@dataclass(frozen=True)
class Carriage:
    """What an export does with those parts."""

    writer: CarryingWriter | None = None
    """Keeps them, if the set goes to its own format and the plan leaves its records as they are."""
    losses: tuple[str, ...] = ()


def plan_carriage(resolved: ResolvedPlan, numbers: Ints, progress: Progress) -> Carriage:
    """Carry all that can be carried of these records, and name the rest."""
    dataset = resolved.snapshot.dataset
    source = dataset.sources[0]
    if dataset.imported is None or not isinstance(source, SetSource):
        return Carriage()
    noted = [note for note in dataset.imported.notes if _TELLS_OF_LOSS.search(note)]
    carrier = _CARRIERS.get(source.reader.title)
    if carrier is None:
        return Carriage(losses=(*noted, *_describe_unread(source)))
    if others := carrier.list_left_behind(source):
        noted.append(f"Other files of the set are not copied: {first_few(others)}.")
    if carrier.format != resolved.plan.format:
        return Carriage(losses=(*noted, *_describe_unread(source)))
    try:
        writer = _carrying_writer(resolved, source, carrier, numbers, progress)
    except CuratorError as error:
        lost = [*noted, *_describe_unread(source)]
        why = f"Only what the records hold is written. {error}"
        return Carriage(losses=(why, *lost) if lost else ())
    return Carriage(writer, tuple(note for note in noted if not writer.carries(note)))


def _carrying_writer(
    resolved: ResolvedPlan, source: SetSource, carrier: Carrier, numbers: Ints, progress: Progress
) -> CarryingWriter:
    """Make the writer, or raise the reason why the set's own annotations would not be true."""
    if resolved.spec.rewrites:
        raise CannotHold("The export changes images, classes or features.")
    if len(numbers) and numbers.max() >= len(source):
        raise CannotHold("Records were added. Save the set first.")
    if not source.survey.is_unchanged():
        raise CannotHold("Another program has changed the annotation files.")
    originals = Originals(source, edit_annotations(resolved.snapshot, source, numbers.tolist(), progress))
    if obstacle := carrier.find_obstacle(originals):
        raise CannotHold(f"The set's own text cannot be kept, because {obstacle}.")
    assert resolved.set_format is not None
    return CarryingWriter(resolved.set_format, carrier, originals)


def _describe_unread(source: SetSource) -> list[str]:
    list_unread = _LISTERS.get(source.reader.title)
    if list_unread is None:
        return []
    if source not in _unread_parts:
        try:
            _unread_parts[source] = list(dict.fromkeys(list_unread(Originals(source, {}))))
        except CuratorError:
            return ["Any parts of the annotation files that Curator does not read are left out."]
    parts = _unread_parts[source]
    more = f" and {len(parts) - _MOST_NAMED:,} more" if len(parts) > _MOST_NAMED else ""
    named = ", ".join(parts[:_MOST_NAMED]) + more
    return (
        [f"Parts of the annotation files that Curator does not read are left out: {named}."] if parts else []
    )
