"""A dataset with no records, which cannot show what its message is."""

from curator.dataset.dataset import Dataset
from curator.layouts import Layout
from curator.messages.registry import first_datum_message


def with_message_for(dataset: Dataset, layout: Layout) -> Dataset:
    """Return the dataset itself, unless it is empty and the layout is of Caffe's messages."""
    if not layout.traits.writes_datums or len(dataset) or not dataset.indexed:
        return dataset
    message = first_datum_message(has_boxes=layout.boxes is not None)
    if message.name == dataset.message.name:
        return dataset
    return Dataset(dataset.sources, message, dataset.imported, dataset.asked_for)
