"""Reading what records can be paired by. A few are read one by one, and many in a cached, parallel pass."""

import hashlib

import numpy as np

from curator.arrays import Ints
from curator.audit.duplicates.groups import NONE, find_matches
from curator.audit.signature_pass import signatures_of_dataset, signatures_of_records
from curator.audit.signatures import Signatures
from curator.containers import DamagedRecord
from curator.dataset.identities import Identity, identify, read_identities
from curator.document import Snapshot
from curator.errors import Malformed
from curator.jobs import Progress

_FEW_RECORDS = 1000
_ROUNDS_BY_LOOK = 4
"""Several records may look like the same one of theirs. Those that lose try again, this often."""


def identities_of(
    snapshot: Snapshot, numbers: Ints, progress: Progress, decode_images: bool
) -> list[Identity]:
    """Read identities as they are on disk, so that no edit parts a pair."""
    on_disk: list[Identity] = []
    if len(numbers) > _FEW_RECORDS:
        on_disk = read_identities(snapshot.dataset, snapshot.layout, progress, decode_images=decode_images)
        progress = progress.part(1, 1)
    return [
        on_disk[number] if number < len(on_disk) else _read_identity(snapshot, number, decode_images)
        for number in progress.over(numbers.tolist())
    ]


def _read_identity(snapshot: Snapshot, number: int, decode_images: bool) -> Identity:
    try:
        record = snapshot.dataset.message.decode(snapshot.stored(number))
    except (DamagedRecord, Malformed):
        record = None
    return identify(record, snapshot.layout, decode_images).with_key(snapshot.key(number))


def name_of(snapshot: Snapshot, number: int) -> str:
    """Return a record's file name or key, if it has one."""
    return _read_identity(snapshot, number, decode_images=False).title


def is_readable(snapshot: Snapshot, number: int) -> bool:
    """Whether a record passes its checksum, and is the dataset's message."""
    return bool(_read_identity(snapshot, number, decode_images=False).content)


def annotation_digest(snapshot: Snapshot, number: int) -> str:
    """Hash a record's label and objects to whole pixels, whatever the format and the order of objects."""
    annotation = snapshot.frame(number).annotation
    objects = []
    for index in range(len(annotation)):
        places = [*annotation.boxes[index : index + 1].ravel(), *annotation.points[index : index + 1].ravel()]
        objects.append(repr((annotation.caption(index), (np.rint(places) + 0.0).tolist())))
    label = annotation.label_name or annotation.label
    return hashlib.sha256(repr((label, sorted(objects))).encode()).hexdigest()


def pair_by_look(
    ours: Snapshot, theirs: Snapshot, own: Ints, others: Ints, progress: Progress
) -> tuple[Ints, Ints]:
    """Pair records whose images are near duplicates, one to one."""
    our_signatures = _signatures(ours, own, progress.part(0, 0.4))
    their_signatures = _signatures(theirs, others, progress.part(0.4, 0.8))
    partners = np.full(len(own), NONE)
    searching = np.arange(len(own))
    for _, share in progress.part(0.8, 1).parts(range(_ROUNDS_BY_LOOK)):
        free = np.setdiff1d(np.arange(len(others)), partners)
        found = find_matches(our_signatures, searching, _rows(their_signatures, free), share)
        searching = searching[found != NONE]
        taken, winners = np.unique(found[found != NONE], return_index=True)
        partners[searching[winners]] = free[taken]
        searching = np.delete(searching, winners)
        if not len(searching):
            break
    return own[partners != NONE], others[partners[partners != NONE]]


def _signatures(snapshot: Snapshot, numbers: Ints, progress: Progress) -> Signatures:
    if len(numbers) <= _FEW_RECORDS:
        return signatures_of_records(snapshot, numbers, progress)
    return _rows(signatures_of_dataset(snapshot, progress, None), numbers)


def _rows(signatures: Signatures, rows: Ints) -> Signatures:
    return Signatures(signatures.facts[rows], signatures.thumbnails[rows])
