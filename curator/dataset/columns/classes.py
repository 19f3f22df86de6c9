"""The labels and box classes that a dataset's records hold, whether or not a label map names them."""

from curator.dataset.columns.tables import Columns
from curator.layouts.class_table import MOST_CLASSES, ClassTable
from curator.object_class import ObjectClass


def label_table(columns: Columns) -> ClassTable:
    """The records' labels, sorted."""
    table = ClassTable()
    labels = columns.records["label"].unique().drop_null()
    if len(labels) <= MOST_CLASSES:
        for label in labels.sort().to_pylist():
            table.add(ObjectClass.of_label(label))
    return table


def box_class_table(columns: Columns) -> ClassTable:
    """The boxes' classes, sorted by id and then by name."""
    table = ClassTable()
    pairs = columns.boxes.select(["label", "name"]).group_by(["label", "name"]).aggregate([])
    if len(pairs) <= MOST_CLASSES:
        for pair in pairs.sort_by([("label", "ascending"), ("name", "ascending")]).to_pylist():
            table.add(ObjectClass(pair["label"], pair["name"]))
    return table
