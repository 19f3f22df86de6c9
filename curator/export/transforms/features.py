"""Keeping, dropping and renaming features."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase

from curator.errors import CuratorError
from curator.export.transforms.draft import Draft


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


def is_kept(name: str, keep: Collection[str], drop: Collection[str]) -> bool:
    return (not keep or matches(name, keep)) and not matches(name, drop)


def chosen(draft: Draft, keep: Collection[str], drop: Collection[str]) -> Draft:
    return draft.patched({name: None for name in draft.frame.whole if not is_kept(name, keep, drop)})


def renamed(draft: Draft, names: Mapping[str, str]) -> Draft:
    """All at once, so that two features can change places."""
    record = draft.frame.whole
    payload = draft.payload
    moves = {old: new for old, new in names.items() if old in record}
    for old, new in moves.items():
        if new in record and new not in moves:
            raise CuratorError(f"Renaming “{old}” would overwrite “{new}”. Drop that feature too.")
        payload = draft.message.rename(payload, old, f"\0{new}")
    for new in moves.values():
        payload = draft.message.rename(payload, f"\0{new}", new)
    return replace(draft, payload=payload)
