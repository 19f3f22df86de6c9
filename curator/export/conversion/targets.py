"""Which layout a plan converts to, if any."""

from curator.containers import Framework, container_named
from curator.document import Snapshot
from curator.errors import CuratorError, Remedy
from curator.export.conversion.datums import DATUM, holds_datums
from curator.export.plan import Plan
from curator.layouts import Layout
from curator.layouts.store import built_in


def target_layouts() -> dict[str, Layout]:
    """List the layouts to convert to: Datums, plain and annotated, and every built-in one of Examples."""
    return {
        name: layout
        for name, layout in built_in().items()
        if holds_datums(layout) or (layout.matches and not layout.traits.holds_sequences)
    }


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
    if not layout.has_image or container is None or container is dataset.container:
        return None
    if container.framework is Framework.CAFFE and message.framework is Framework.TENSORFLOW:
        return DATUM
    holds_caffe_images = message.framework is Framework.CAFFE and not message.is_model
    if container.framework is not Framework.TENSORFLOW or not holds_caffe_images:
        return None
    if layout.boxes is None or plan.crop_objects:
        return "classification"
    return "roi-fractions" if layout.boxes.single else "object-detection"
