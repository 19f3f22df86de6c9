"""Which settings of a plan mean something for a format. They follow from what the format declares."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields

from curator.containers import ContainerFormat, Framework, container_named, export_containers
from curator.document import Snapshot
from curator.errors import CuratorError
from curator.exchange import WRITERS
from curator.export.conversion import target_layouts
from curator.export.formats import container_for
from curator.export.plan import Plan
from curator.export.transforms import RewriteSpec

_ALL = frozenset(field.name for field in fields(Plan))
_MTCNN = frozenset(name for name in _ALL if name.startswith("mtcnn_"))
_DATUMS = frozenset({"dialect", "datums"})
_ENCODING = frozenset({"reencode", "quality"})
_OF_RECORDS = frozenset({"to_layout", "shards", "shard_size", "rename_features", "write_label_map"})
_OF_RECORDS |= {"polygons_to_masks"}
_OF_SOME_CONTAINERS = frozenset({"compression", "index_files", *_DATUMS, *_MTCNN})
_OF_ANY_FORMAT = frozenset({"format", "where", "manifest", "skip_damaged", "allow_loss", "overwrite"})
_SAMPLING = frozenset({"sample", "per_class", "balance", "seed"})
_OF_ARRAYS = {
    "mean": _OF_ANY_FORMAT | _SAMPLING | {"dialect", "resize", "mirror", "crop_objects"},
    "npy": _OF_ANY_FORMAT,
}


def options_for(format_: str | None, to_layout: str | None, snapshot: Snapshot | None) -> frozenset[str]:
    """Name the fields of `Plan` that apply when a snapshot, if one is known, is written in a format."""
    if format_ in _OF_ARRAYS:
        return _OF_ARRAYS[format_]
    set_format = WRITERS.get(format_ or "")
    if set_format:
        options = _ALL - _OF_RECORDS - _OF_SOME_CONTAINERS
        return options if set_format.is_folder else options - _ENCODING
    plan = Plan(format=format_, to_layout=to_layout)
    container = container_for(snapshot.dataset, plan) if snapshot else container_named(format_)
    if container is None:
        return _ALL
    options = _ALL - _OF_SOME_CONTAINERS
    if snapshot and not snapshot.layout.polygons:
        options -= {"polygons_to_masks"}
    if plan.format and container.message and len(container.export_layouts) < 2:
        options -= {"to_layout"}
    return options.union(_container_options(container, plan, snapshot))


def layouts_for(format_: str | None) -> list[str]:
    """Name the layouts that can be written in a format. Where none is chosen, the layout decides."""
    container = container_named(format_)
    if container is None:
        return list(target_layouts())
    if container.message:
        return list(container.export_layouts)
    of_any = [name for name, layout in target_layouts().items() if not layout.traits.message]
    return [*container.export_layouts, *of_any]


def compressions_for(format_: str | None, to_layout: str | None, snapshot: Snapshot | None) -> set[str]:
    """Name the compressions that a snapshot, if one is known, can be written with."""
    plan = Plan(format=format_, to_layout=to_layout)
    container = container_for(snapshot.dataset, plan) if snapshot else container_named(format_)
    containers = [container] if container else export_containers()
    return {"none", *(name for each in containers for name in each.compressions)}


def _container_options(container: ContainerFormat, plan: Plan, snapshot: Snapshot | None) -> Iterator[str]:
    is_for_caffe = container.framework is Framework.CAFFE
    if container.compressions:
        yield "compression"
    if container.offset_index:
        yield "index_files"
    if not ((is_for_caffe or container.message) and plan.format):
        yield from _MTCNN
    holds_datums = is_for_caffe
    if snapshot:
        with suppress(CuratorError):  # The preview says what is wrong with the plan.
            holds_datums = RewriteSpec.of(snapshot, plan).new_message.holds_datum
    if holds_datums:
        yield from _DATUMS
