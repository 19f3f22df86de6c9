"""Which layout a plan converts to, if any, and the message and container that go with it."""

from curator.containers import (
    ContainerFormat,
    Framework,
    Schema,
    container_named,
    export_containers,
    usual_container,
)
from curator.dataset import Dataset
from curator.document import Snapshot
from curator.errors import CuratorError, Remedy
from curator.export.conversion import datums
from curator.export.plan import Plan
from curator.layouts import Layout
from curator.layouts.store import built_in
from curator.messages import EXAMPLE, Message, stated_message


def target_layouts() -> dict[str, Layout]:
    """List the layouts to convert to: Datums, those of a container, and every built-in one of Examples."""
    of_containers = {name for container in export_containers() for name in container.export_layouts}
    return {
        name: layout
        for name, layout in built_in().items()
        if name in of_containers or datums.holds_datums(layout) or _is_for_examples(layout)
    }


def _is_for_examples(layout: Layout) -> bool:
    return bool(layout.matches) and not (layout.traits.holds_sequences or layout.traits.message)


def message_for(target: Layout, dialect: str) -> Message:
    """Return the message of the records that are converted to a layout."""
    if datums.holds_datums(target):
        return datums.message_of(target, dialect)
    return stated_message(Schema(target.traits.message)) if target.traits.message else EXAMPLE


def home_of(target: Layout) -> ContainerFormat:
    """Return the container in which readers expect the records of a layout."""
    for container in export_containers():
        if target.name in container.export_layouts:
            return container
    return usual_container(Framework.CAFFE if datums.holds_datums(target) else Framework.TENSORFLOW)


def target_for(snapshot: Snapshot, plan: Plan) -> Layout | None:
    """Find the layout that a plan converts to. None if records are copied as they are."""
    if plan.mtcnn_crops:  # They are made in their layout.
        return None
    name = plan.to_layout or _implied_name(snapshot, plan)
    known = target_layouts()
    if name is None:
        return None
    if name not in known:
        raise CuratorError(f"Curator cannot convert to “{name}”. The layouts are {', '.join(known)}.")
    if not snapshot.layout.has_image:
        raise CuratorError(
            f"No image was found in {snapshot.dataset.name}, so it cannot be converted. "
            "Choose a layout that names its image.",
            remedy=Remedy.CHOOSE_LAYOUT,
        )
    return known[name]


def _implied_name(snapshot: Snapshot, plan: Plan) -> str | None:
    """Infer the layout from the container: an LMDB is for Caffe, and a TFRecord file for TensorFlow."""
    layout = snapshot.layout
    dataset = snapshot.dataset
    message = dataset.message
    container = container_named(plan.format)
    if container is None or container is dataset.container or container.message == message.name:
        return None
    keeps_shapes = bool(layout.vector_codecs) and not plan.crop_objects
    if container.export_layouts and (container.message or layout.has_image):
        return _best_of(container.export_layouts, layout, keeps_shapes)
    if _is_bound_to_container(dataset):
        if container.framework is Framework.CAFFE:
            return datums.ANNOTATED_DATUM if keeps_shapes and layout.boxes else datums.DATUM
        return _example_layout(layout) if keeps_shapes else "classification"
    if not layout.has_image:
        return None
    if container.framework is Framework.CAFFE and message.framework is Framework.TENSORFLOW:
        return datums.DATUM
    holds_caffe_images = message.framework is Framework.CAFFE and not message.is_model
    if container.framework is not Framework.TENSORFLOW or not holds_caffe_images:
        return None
    return _example_layout(layout) if keeps_shapes and layout.boxes else "classification"


def _is_bound_to_container(dataset: Dataset) -> bool:
    """Tell whether a dataset's payloads would mean nothing to the readers of any other container."""
    container = dataset.container
    if container.message or dataset.form.schema:
        return dataset.message is not EXAMPLE
    return dataset.message.name in {built_in()[name].traits.message for name in container.export_layouts}


def _example_layout(source: Layout) -> str:
    if source.traits.mtcnn_labels and source.traits.message:
        return "mtcnn"
    return "roi-fractions" if source.boxes and source.boxes.single else "object-detection"


def _best_of(names: tuple[str, ...], source: Layout, keeps_shapes: bool) -> str:
    """Choose the first layout that has boxes just if they are needed, and as many to a record."""
    is_single = source.boxes is not None and source.boxes.single

    def misfit(name: str) -> tuple[bool, bool]:
        boxes = built_in()[name].boxes
        return (boxes is not None) != keeps_shapes, boxes is not None and boxes.single != is_single

    if keeps_shapes and source.landmarks and not source.has_object_areas:
        for name in names:
            if built_in()[name].landmarks and not built_in()[name].boxes:
                return name
    for_crops = [name for name in names if built_in()[name].traits.mtcnn_labels]
    return for_crops[0] if for_crops and source.traits.mtcnn_labels else min(names, key=misfit)
