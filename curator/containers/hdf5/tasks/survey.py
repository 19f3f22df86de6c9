"""What a file holds. Links are listed, and never followed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from typing import Any

import h5py
from h5py import h5a, h5d, h5g, h5l, h5o

from curator.containers.hdf5.tasks.arrays import StoredArray, has_references
from curator.errors import CuratorError
from curator.jobs import Progress
from curator.jobs.protocol import Values
from curator.text import counted, first_few

MAX_OBJECTS = 10_000
_MODEL_ATTRIBUTES = ("keras_version", "layer_names", "model_config")
LIBRARY_ERRORS = (OSError, RuntimeError, KeyError, ValueError, TypeError, OverflowError)
"""h5py raises any of these for a corrupt file."""


@dataclass(frozen=True)
class Entry:
    """One name in a file. It is an object, a second name for one, or a link."""

    path: bytes
    id: Any = None
    same_as: bytes | None = None
    link: bytes | tuple[bytes, bytes] | None = None
    """A path in this file, or another file and a path in it."""

    @property
    def name(self) -> str:
        return self.path.decode(errors="backslashreplace")


class Contents:
    """Everything in an open file, and which of its arrays make up the records."""

    def __init__(self, file: Any) -> None:
        self.root = h5o.open(file.id, b"/")
        self.entries = list(_walk(self.root))
        datasets = [entry for entry in self.entries if isinstance(entry.id, h5d.DatasetID)]
        self.arrays = {entry.path: StoredArray(entry.name, entry.id) for entry in datasets}
        readable = [array for array in self.arrays.values() if not array.is_elsewhere and array.column]
        self.largest = max(readable, key=lambda array: array.weight, default=None)
        self.count = (self.largest and self.largest.rows) or 0
        columns = [array for array in readable if array.rows == self.count]
        self.columns = {array.name: array for array in sorted(columns, key=lambda array: array.name)}

    def obstacle(self, array: StoredArray) -> str | None:
        """Say why an array cannot go into a file whose rows have moved, if it cannot."""
        if array.is_elsewhere:
            return "whose values are in other files"
        if has_references(array.type):
            return "which holds references"
        if array.column is None and array.rows == self.count:
            return "which needs a filter plugin" if array.needs_plugin else "whose type is not read"
        return None


@contextmanager
def opened(path: str, mode: str = "r") -> Iterator[Any]:
    """Open a file, and turn the library's complaints about it into refusals."""
    try:
        with h5py.File(path, mode) as file:
            yield file
    except LIBRARY_ERRORS as error:
        cause = "It is cut short. " if "truncated file" in str(error) else ""
        raise CuratorError(f"{cause}The HDF5 library says: {error}.") from error


def describe(progress: Progress, path: str) -> Values:
    """List the arrays that make up the records, and name everything else."""
    with opened(path) as file:
        if any(name in file.attrs for name in _MODEL_ATTRIBUTES):
            raise CuratorError("It holds a Keras model, not records.")
        contents = Contents(file)
        others = _other_arrays_and_links(contents)
        copied = [text for text, is_copied in others.items() if is_copied]
        uncopied = [text for text, is_copied in others.items() if not is_copied]
        if contents.largest is None and others:
            raise CuratorError(
                f"It has no array with rows that Curator reads, only {first_few(list(others))}."
            )
        attributes = _attributes(contents)
        return {
            "count": contents.count,
            "compression": contents.largest.compression if contents.largest else "none",
            "columns": [_describe_column(array) for array in contents.columns.values()],
            "unshown": list(others),
            "extras": copied + [text for text, is_copied in attributes.items() if is_copied],
            "uncopied": uncopied + [text for text, is_copied in attributes.items() if not is_copied],
        }


def attributes_of(identifier: Any) -> list[Any]:
    """Open an object's attributes, without reading their values."""
    return [h5a.open(identifier, index=index) for index in range(h5a.get_num_attrs(identifier))]


def _walk(root: Any) -> Iterator[Entry]:
    """Yield every name, each group before what it holds."""
    first_names = {root: b"/"}
    groups = [(b"", root)]
    count = 0
    while groups:
        prefix, group = groups.pop()
        for name in group:
            count += 1
            if count > MAX_OBJECTS:
                raise CuratorError(f"It has more than the limit of {MAX_OBJECTS:,} arrays, groups and links.")
            path = prefix + name
            if group.links.get_info(name).type != h5l.TYPE_HARD:
                yield Entry(path, link=group.links.get_val(name))
                continue
            identifier = h5o.open(group, name)
            if first_names.setdefault(identifier, path) != path:
                yield Entry(path, same_as=first_names[identifier])
                continue
            yield Entry(path, identifier)
            if isinstance(identifier, h5g.GroupID):
                groups.append((path + b"/", identifier))


def _describe_column(array: StoredArray) -> Values:
    assert array.column
    chunk_rows = array.chunks[0] if array.chunks else 1
    return {"column": astuple(array.column), "offset": array.offset, "chunk_rows": chunk_rows}


def _other_arrays_and_links(contents: Contents) -> dict[str, bool]:
    """Name what is no part of a record, and say of each whether a new file can have it."""
    found = {}
    for array in contents.arrays.values():
        if obstacle := contents.obstacle(array):
            found[f"the array “{array.name}”, {obstacle}"] = False
        elif array.name not in contents.columns:
            length = "one value" if array.rows is None else counted(array.rows, "row")
            plugin = ", with a filter plugin" if array.needs_plugin else ""
            found[f"the array “{array.name}” ({length}{plugin})"] = True
    for entry in contents.entries:
        if entry.link or entry.same_as:
            place = " to another file" if isinstance(entry.link, tuple) else ""
            found[f"the link “{entry.name}”{place}"] = True
    return found


def _attributes(contents: Contents) -> dict[str, bool]:
    """Name each attribute, and say whether a new file can have it."""
    found = {}
    for entry in [Entry(b"", contents.root), *contents.entries]:
        for attribute in attributes_of(entry.id) if entry.id else ():
            name = attribute.name.decode(errors="backslashreplace")
            owner = f" on “{entry.name}”" if entry.path else ""
            found[f"the attribute “{name}”{owner}"] = not has_references(attribute.get_type())
    return found
