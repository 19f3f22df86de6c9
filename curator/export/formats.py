"""What a plan's `format` can be, and the kind of source that it makes."""

from dataclasses import replace

from curator.containers import Form
from curator.dataset import Dataset
from curator.exchange import WRITERS
from curator.export.conversion import holds_datums
from curator.export.plan import ARRAY_FORMATS, RECORD_FORMATS
from curator.export.transforms import Recipe

FORMATS = {**RECORD_FORMATS, **{name: writer.title for name, writer in WRITERS.items()}, **ARRAY_FORMATS}


def form_for(dataset: Dataset, recipe: Recipe) -> Form | None:
    """The container and options to write with, or None for a format that does not hold records."""
    plan = recipe.plan
    own = dataset.form
    if plan.format in WRITERS or plan.format in ARRAY_FORMATS:
        return None
    container = plan.format or own.container
    if not plan.format and (recipe.target or plan.mtcnn_crops):
        container = "lmdb" if recipe.target and holds_datums(recipe.target) else "tfrecord"
    is_several = len(dataset.sources) > 1 or recipe.multiplies or plan.is_sharded
    if container == "leveldb" or (container == "single" and is_several and not plan.format):
        container = "tfrecord" if dataset.message.has_free_features else "lmdb"
    form = own if container == own.container else Form(container, folder=container == "lmdb")
    return replace(form, compression=plan.compression or form.compression)
