"""Keeping Python's cycle collector out of work that makes millions of small objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_owners: set[int] = set()


@contextmanager
def without_collection() -> Iterator[None]:
    """Pause the search for cycles, which would walk all of a large set's objects again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def freeze_for(owner: object) -> None:
    """Hide all present objects from the search for cycles, until every owner has called `thaw_for`.

    One search through a large set takes a second, during which the window would stand still.
    """
    _owners.add(id(owner))
    gc.freeze()


def thaw_for(owner: object) -> None:
    """Undo `freeze_for`, if this owner called it."""
    if id(owner) in _owners:
        _owners.discard(id(owner))
        if not _owners:
            gc.unfreeze()
