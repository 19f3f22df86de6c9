"""What a plan's `format` can be, and the kind of source that it makes."""

from dataclasses import replace

from curator.containers import (
    ContainerFormat,
    Form,
    Framework,
    container_named,
    export_containers,
    usual_container,
)
from curator.dataset import Dataset
from curator.exchange import WRITERS
from curator.export.conversion import home_of, target_layouts
from curator.export.plan import ARRAY_FORMATS, Plan
from curator.export.transforms import RewriteSpec

FORMATS = {
    **{container.format_name: container.title for container in export_containers()},
    **{name: writer.title for name, writer in WRITERS.items()},
    **ARRAY_FORMATS,
}
"""The title of each format that is offered, by its name."""


def is_format(name: str) -> bool:
    """Tell whether a plan may name this format. A container of one record counts, but is not offered."""
    container = container_named(name)
    return name in FORMATS or (container is not None and container.is_writable)


def container_for(dataset: Dataset, plan: Plan, multiplies: bool = False) -> ContainerFormat | None:
    """Return the container that a plan writes, or None for a format that does not hold records.

    `multiplies` says that one record may become several.
    """
    if plan.format:
        return container_named(plan.format)
    if plan.mtcnn_crops:
        return usual_container(Framework.TENSORFLOW)
    target = target_layouts().get(plan.to_layout or "")
    if target is not None:
        return home_of(target)
    own = dataset.container
    is_several = len(dataset.sources) > 1 or multiplies or plan.is_sharded
    if own.is_writable and (own.holds_many or not is_several):
        return own
    return usual_container(dataset.message.framework or Framework.CAFFE)


def form_for(dataset: Dataset, spec: RewriteSpec) -> Form | None:
    """Return the container and options to write with, or None for a format that does not hold records."""
    container = container_for(dataset, spec.plan, spec.multiplies)
    if container is None:
        return None
    form = container.new_form()
    is_converted = spec.target is not None and dataset.form.schema is not None
    if container is dataset.container and not (spec.target and container.export_layouts):
        form = replace(dataset.form, schema=None, options=None) if is_converted else dataset.form
    elif container.message and not spec.target:  # The rows are copied, so they keep their columns.
        form = replace(form, schema=dataset.form.schema)
    return replace(form, compression=spec.plan.compression or form.compression)
