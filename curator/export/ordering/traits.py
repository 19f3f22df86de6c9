"""What splitting and sampling need to know of every record, taken from the columns."""

import hashlib
from collections.abc import Hashable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import Ints
from curator.dataset.columns import arrow
from curator.dataset.columns.arrow import Column
from curator.document.query import Query
from curator.errors import CuratorError
from curator.export.ordering.splitting import NO_CLASS, rarest
from curator.export.plan import Plan
from curator.jobs import Progress
from curator.layouts.class_remapping import ClassRemapping
from curator.object_class import ObjectClass
from curator.save.copying import RecordStream


def classes_of(query: Query, plan: Plan) -> Ints:
    """Each record's label or, where boxes have classes, its rarest one. Merged classes count as one."""
    layout = query.snapshot.layout
    columns = query.current()
    remapping = ClassRemapping(layout, plan.remap_classes)
    if not layout.has_box_classes:
        return _number_classes(columns.records["label"], columns.records["label_name"], remapping)
    classes = _number_classes(columns.boxes["label"], columns.boxes["name"], remapping)
    return rarest(arrow.numbers(columns.boxes["record"]), classes, len(columns))


def _number_classes(labels: Column, names: Column, remapping: ClassRemapping) -> Ints:
    codes = arrow.unchunk(pc.coalesce(labels.cast(pa.string()), names)).dictionary_encode()
    indices = arrow.numbers(codes.indices, len(codes.dictionary))
    rows = np.unique(indices, return_index=True)[1][: len(codes.dictionary)]
    known: dict[Hashable, int] = {None: NO_CLASS}
    pairs = zip(labels.take(rows).to_pylist(), names.take(rows).to_pylist(), strict=True)
    remapped = (remapping.remap(ObjectClass.of_label(label, name)) for label, name in pairs)
    numbers = [known.setdefault(class_.key, len(known)) for class_ in remapped]
    return np.array([*numbers, NO_CLASS])[indices]


def firsts_sharing(stream: RecordStream, name: str, progress: Progress) -> Ints:
    """For each record, the first with the same values in a feature. One that lacks it stands alone.

    The records are read, since the columns leave out long values and those that are not text.
    """
    dataset = stream.snapshot.dataset
    firsts = np.arange(len(stream.snapshot))
    seen = dict[bytes, int]()
    for number, payload, _ in stream.records(progress):
        if feature := dataset.decode(payload).get(name):
            values = feature.values.tobytes() if feature.is_numeric else b"\0".join(feature.values)
            firsts[number] = seen.setdefault(hashlib.blake2b(values, digest_size=12).digest(), number)
    if not seen and stream.wanted.any():
        raise CuratorError(f"No record of {dataset.name} has the feature “{name}”, so none can share it.")
    return firsts
