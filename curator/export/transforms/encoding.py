"""How an exported record stores its image: as JPEG or PNG, and in a Datum raw or encoded."""

import numpy as np

from curator.errors import CuratorError, Remedy
from curator.export.conversion import datums
from curator.export.plan import Plan
from curator.export.transforms.geometry import editable_frame
from curator.export.transforms.working_record import WorkingRecord
from curator.layouts.image import pixels
from curator.layouts.image.description import describe
from curator.layouts.image.stored import StoredImage
from curator.messages import changed


def encode_image(working: WorkingRecord, plan: Plan, changed_format: str | None) -> WorkingRecord:
    """Store a record's image as the plan asks.

    `changed_format` is the format to go back to, for an image that a transform has decoded.
    """
    image = editable_frame(working).image
    is_file = isinstance(image.content, bytes)
    if plan.datums == "raw":
        return working.patched(datums.as_raw(image)) if is_file else working
    if is_file:
        format_ = plan.reencode or changed_format
        if not format_ or format_ == image.file_format == "png":
            return working
        return _reencode(working, image, format_, plan.quality)
    if not (plan.reencode or plan.datums):
        return working
    if not working.message.holds_datum:
        raise CuratorError(
            "This layout holds raw pixels. To encode them, convert it too.", remedy=Remedy.CONVERT_LAYOUT
        )
    return working.patched(
        datums.as_encoded(image, _encode_file(image, plan.reencode or "png", plan.quality))
    )


def _reencode(working: WorkingRecord, image: StoredImage, format_: str, quality: int) -> WorkingRecord:
    changes = {image.spec.feature: image.with_content(_encode_file(image, format_, quality))}
    new = StoredImage(image.spec, changed(image.record, changes))
    sizes = datums.stated_size(new, new.shape) if working.message.states_encoded_size else {}
    return working.patched({**changes, **sizes, **describe(new)})


def _encode_file(image: StoredImage, format_: str, quality: int) -> bytes:
    array = image.array_with_alpha()
    if not isinstance(image.content, bytes) and array.shape[2] == 2:
        raise CuratorError(f"A {format_.upper()} cannot hold 2-channel {array.dtype} pixels.")
    is_deep_grey = format_ == "png" and array.dtype == np.uint16 and array.shape[2] == 1
    if not is_deep_grey and (array.dtype != np.uint8 or array.shape[2] not in (1, 2, 3, 4)):
        raise CuratorError(f"A {format_.upper()} cannot hold {array.shape[2]}-channel {array.dtype} pixels.")
    return pixels.encode(np.ascontiguousarray(array), format_, quality)
