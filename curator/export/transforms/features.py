"""Keeping, dropping and renaming features."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase

from curator.dataset.splits import SPLIT
from curator.errors import CuratorError, Malformed
from curator.export.transforms.working_record import WorkingRecord
from curator.messages import Feature, Message


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether a name is one of the patterns, or fits one with wildcards."""
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


def is_kept(name: str, keep: Collection[str], drop: Collection[str]) -> bool:
    return (not keep or matches(name, keep)) and not matches(name, drop)


def choose(working: WorkingRecord, keep: Collection[str], drop: Collection[str]) -> WorkingRecord:
    """Remove the features that are not to be kept. A record cannot do without its key."""
    names = [name for name in working.frame.whole if name != working.message.key_feature]
    return working.patched({name: None for name in names if not is_kept(name, keep, drop)})


def rename(working: WorkingRecord, names: Mapping[str, str]) -> WorkingRecord:
    """Rename features all at once, so that two features can change places."""
    record = working.frame.whole
    payload = working.payload
    moves = {old: new for old, new in names.items() if old in record}
    for old, new in moves.items():
        if new in record and new not in moves:
            raise CuratorError(f"Renaming “{old}” would overwrite “{new}”. Drop that feature too.")
        payload = working.message.rename(payload, old, f"\0{new}")
    for new in moves.values():
        payload = working.message.rename(payload, f"\0{new}", new)
    return replace(working, payload=payload)


def with_split(message: Message, payload: bytes, split: str) -> bytes:
    """Replace the split that a record states. A payload that states none stays as it is."""
    with suppress(Malformed):
        if SPLIT in message.decode(payload):
            return message.patch(payload, {SPLIT: Feature.of_bytes([split])})
    return payload
