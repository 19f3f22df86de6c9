"""Giving a new file its arrays, and all that its template holds beside the records."""

from typing import Any

import h5py
import numpy as np
from h5py import h5a, h5d, h5g, h5o, h5p, h5s

from curator.containers.hdf5.rows import TEXT, Column
from curator.containers.hdf5.tasks.arrays import StoredArray, has_references, has_variable_size
from curator.containers.hdf5.tasks.survey import Contents, Entry, attributes_of

_CHUNK_BYTES = 1 << 18


def create_arrays(
    file: Any, columns: tuple[Column, ...], count: int, compression: str, template: Contents | None
) -> list[StoredArray]:
    """Make an array for each column. One that the template has too is stored in the same way."""
    if template is None:
        return [_create_plain(file, column, count, compression) for column in columns]
    keeps_storage = template.largest is not None and template.largest.compression == compression
    wanted = {column.name: column for column in columns}
    created = {}
    _copy_attributes(template.root, h5o.open(file.id, b"/"))
    for entry in template.entries:
        old = template.arrays.get(entry.path)
        if old is None or old.name not in template.columns:
            _copy_entry(template, entry, file)
        elif column := wanted.get(old.name):
            if keeps_storage and old.column == column:
                created[column] = _create_like(file, entry.path, old, count)
            else:
                created[column] = _create_plain(file, column, count, compression)
            _copy_attributes(old.id, created[column].id)
    for entry in template.entries:
        if entry.same_as and entry.same_as in file:
            file.id.links.create_hard(entry.path, file.id, entry.same_as)
    return [created.get(column) or _create_plain(file, column, count, compression) for column in columns]


def _create_plain(file: Any, column: Column, count: int, compression: str) -> StoredArray:
    """Make an array in the oldest and plainest form, which Caffe reads."""
    shape = (count, *(column.shape or ()))
    if column.shape is not None:
        dtype = np.dtype(column.dtype)
    else:
        dtype = h5py.string_dtype() if column.dtype == TEXT else h5py.vlen_dtype(np.dtype(column.dtype))
    options = {}
    if compression == "gzip" and count * column.row_bytes:
        rows = min(max(_CHUNK_BYTES // column.row_bytes, 1), count)
        options = {"compression": "gzip", "chunks": (rows, *shape[1:])}
    dataset = file.create_dataset(column.name, shape, dtype, track_times=False, **options)
    return StoredArray(column.name, dataset.id)


def _create_like(file: Any, path: bytes, old: StoredArray, count: int) -> StoredArray:
    """Make an array with another's type, chunks, filters and fill value."""
    most, *other_limits = old.id.get_space().get_simple_extent_dims(True)
    if old.chunks is None:
        most = count
    elif most == old.rows:
        most = max(count, old.chunks[0])  # A chunk must fit in the array at its largest.
    space = h5s.create_simple((count, *old.id.shape[1:]), (max(most, count), *other_limits))
    storage = old.storage.copy()
    storage.set_obj_track_times(False)
    return StoredArray(old.name, h5d.create(file.id, path, old.type.copy(), space, dcpl=storage))


def _copy_entry(template: Contents, entry: Entry, file: Any) -> None:
    """Copy a group without its members, a link as it is written, or an array that is no column."""
    array = template.arrays.get(entry.path)
    if isinstance(entry.link, tuple):
        file.id.links.create_external(entry.path, *entry.link)
    elif entry.link:
        file.id.links.create_soft(entry.path, entry.link)
    elif isinstance(entry.id, h5g.GroupID):
        _copy_attributes(entry.id, h5g.create(file.id, entry.path))
    elif entry.id and not (array and template.obstacle(array)):
        options = h5p.create(h5p.OBJECT_COPY)
        options.set_copy_object(h5o.COPY_WITHOUT_ATTR_FLAG)
        h5o.copy(template.root, entry.path, file.id, entry.path, options)
        _copy_attributes(entry.id, h5o.open(file.id, entry.path))


def _copy_attributes(old: Any, new: Any) -> None:
    """Copy attributes with their types. References would point nowhere, and are left out."""
    for attribute in attributes_of(old):
        datatype = attribute.get_type()
        if has_references(datatype):
            continue
        copy = h5a.create(new, attribute.name, datatype.copy(), attribute.get_space())
        if attribute.shape is None:
            continue
        if has_variable_size(datatype):
            values = np.zeros(attribute.shape, attribute.dtype)
            attribute.read(values)
            copy.write(values)
        else:
            values = np.zeros(attribute.shape, f"V{datatype.get_size()}")
            attribute.read(values, datatype)
            copy.write(values, datatype)
