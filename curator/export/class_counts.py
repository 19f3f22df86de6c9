"""How many of each class an export would put in each split."""

from collections import Counter

import numpy as np
import pyarrow as pa

from curator.arrays import Ints
from curator.dataset.columns import arrow
from curator.document.query import Query
from curator.export.ordering.choice import ChosenRecords
from curator.export.plan import Plan
from curator.layouts.class_remapping import ClassRemapping
from curator.layouts.class_table import MOST_CLASSES
from curator.object_class import ObjectClass

_NOT_CHOSEN = -1


def count_classes(query: Query, plan: Plan, chosen: ChosenRecords, copies: Ints) -> dict[str, Counter[int]]:
    """Count boxes, or else labels, by class and then by the split's position. Merged classes count as one.

    `copies` says how many records each chosen one becomes. Crops are counted as the boxes they are cut from.
    """
    layout = query.snapshot.layout
    columns = query.current()
    splits = np.full(len(columns), _NOT_CHOSEN)
    splits[chosen.numbers[copies > 0]] = chosen.splits[copies > 0]
    if layout.has_box_classes:
        table = columns.boxes.select(["label", "name"])
        splits = splits[arrow.numbers(columns.boxes["record"])]
    else:
        table = columns.records.select(["label", "label_name"]).rename_columns(["label", "name"])
    table = table.append_column("split", pa.array(splits)).filter(pa.array(splits != _NOT_CHOSEN))
    groups = table.group_by(["label", "name", "split"]).aggregate([("split", "count")])
    if len(groups) > MOST_CLASSES:
        return {}
    remapping = ClassRemapping(layout, plan.remap_classes)
    counts: dict[str, Counter[int]] = {}
    for group in groups.sort_by([("label", "ascending"), ("name", "ascending")]).to_pylist():
        class_ = remapping.remap(ObjectClass.of_label(group["label"], group["name"]))
        if class_.key is not None:
            by_split = counts.setdefault(class_.name or str(class_.key), Counter())
            by_split[group["split"]] += group["split_count"] * (1 + plan.mirror)
    return counts
