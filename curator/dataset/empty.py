"""A dataset with no records, which cannot show what its message is."""

from curator.dataset.dataset import Dataset
from curator.layouts import Layout
from curator.messages import Message
from curator.messages.annotated import AnnotatedDatum
from curator.messages.caffe import Datum


def with_message_for(dataset: Dataset, layout: Layout) -> Dataset:
    """Return the dataset itself, unless it is empty and the layout is of Caffe's messages."""
    if not layout.traits.writes_datums or len(dataset) or not dataset.indexed:
        return dataset
    message: Message = AnnotatedDatum() if layout.boxes else Datum("bvlc")
    if message.name == dataset.message.name:
        return dataset
    return Dataset(dataset.sources, message, dataset.imported, dataset.asked_for)
