"""Keeping a dataset's embeddings, predictions and scores in the cache, for when it is opened again.

They are kept under the stamps of its files, so any change by another program forgets them.
Each array is an entry of its own, and a short description in JSON says what is made of them.
"""

import dataclasses
import hashlib
import json
from typing import Any

import numpy as np

from curator import cache
from curator.arrays import Array, distinct
from curator.document import Snapshot
from curator.document.attachments import Attachments, renumber_attachments
from curator.document.model_edits import changed_images, forgetting
from curator.errors import CuratorError
from curator.object_class import ObjectClass
from curator.remote import identity

_VERSION = 1
_SHELF = "attached"
_NOT_KEPT = "memo"


def key_of(snapshot: Snapshot) -> object:
    """Make what a dataset's attachments are kept under."""
    dataset = snapshot.dataset
    names = [identity(path) for path in dataset.named_paths]
    return _VERSION, names, dataset.fingerprint, snapshot.layout.image.feature


def true_of_disk(snapshot: Snapshot) -> Attachments:
    """Return the attachments without the records whose images are not on disk as the model saw them."""
    added = np.arange(len(snapshot.dataset), len(snapshot))
    unsaved = distinct(added, changed_images(snapshot, snapshot.history.as_saved))
    if not len(unsaved):
        return snapshot.attachments
    return renumber_attachments(snapshot.attachments, forgetting(unsaved))


class Memory:
    """Stores and loads attachments. An array that it has just dealt with is not written again.

    Use it from one thread at a time.
    """

    def __init__(self) -> None:
        self._known: dict[int, tuple[Array, str]] = {}
        """The latest arrays and their digests, by `id`."""

    def store(self, key: object, attachments: Attachments) -> None:
        """Keep these in the place of any that were kept before."""
        earlier = self._known
        self._known = {}
        titles = list(dict.fromkeys(each.title for each in attachments.values()))
        described = {kind: self._describe(each, earlier) for kind, each in attachments.items()}
        cache.store(key, [json.dumps(titles).encode(), json.dumps(described).encode()], _SHELF)
        cache.trim(shelf=_SHELF)

    def titles(self, key: object) -> list[str]:
        """Name the files and models whose results are kept."""
        buffers = cache.load(key, _SHELF)
        return list(json.loads(bytes(buffers[0]))) if buffers else []

    def load(self, key: object) -> Attachments:
        """Read what is kept. Raises if part of it has left the cache."""
        described = json.loads(bytes(_entry(key)[1]))
        arrays: dict[str, memoryview] = {}
        return {kind: self._build(each, arrays) for kind, each in described.items()}

    def _describe(self, value: Any, earlier: dict[int, tuple[Array, str]]) -> Any:
        if isinstance(value, np.ndarray):
            known = self._known.get(id(value)) or earlier.get(id(value))
            digest = known[1] if known else _store_array(value)
            self._known[id(value)] = (value, digest)
            return {"array": digest, "dtype": value.dtype.str, "shape": value.shape}
        if dataclasses.is_dataclass(value):
            names = [field.name for field in dataclasses.fields(value) if field.name != _NOT_KEPT]
            fields = {name: self._describe(getattr(value, name), earlier) for name in names}
            return {"type": type(value).__name__, "fields": fields}
        if isinstance(value, ObjectClass):
            return {"class": self._describe(tuple(value), earlier)}
        if isinstance(value, list | tuple):
            return [self._describe(each, earlier) for each in value]
        return value.item() if isinstance(value, np.generic) else value

    def _build(self, described: Any, arrays: dict[str, memoryview]) -> Any:
        match described:
            case {"array": digest, "dtype": dtype, "shape": shape}:
                if digest not in arrays:
                    (arrays[digest],) = _entry(digest)
                array = np.frombuffer(arrays[digest], dtype).reshape(shape)
                self._known[id(array)] = (array, digest)
                return array
            case {"type": name, "fields": fields}:
                return _types()[name](**{key: self._build(each, arrays) for key, each in fields.items()})
            case {"class": parts}:
                return ObjectClass(*parts)
            case list():
                return tuple(self._build(each, arrays) for each in described)
        return described


def _store_array(array: Array) -> str:
    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
    digest = hashlib.sha256(data).hexdigest()
    cache.store(digest, [data], _SHELF)
    return digest


def _entry(key: object) -> list[memoryview]:
    buffers = cache.load(key, _SHELF)
    if buffers is None:
        raise CuratorError("These results have left the cache. Bring their file, or run the model again.")
    return buffers


def _types() -> dict[str, type]:
    """List all that a description may name. They are slow to import."""
    from curator.embeddings.opinions import Opinions
    from curator.embeddings.outliers import Outliers
    from curator.embeddings.posterior import Beliefs
    from curator.embeddings.vectors import Embeddings
    from curator.predictions.boxes import Detections
    from curator.predictions.predictions import Predictions

    return {
        each.__name__: each for each in (Beliefs, Detections, Embeddings, Opinions, Outliers, Predictions)
    }
