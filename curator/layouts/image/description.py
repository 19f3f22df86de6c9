"""The features that state an image's size, format and digest, kept true when it changes."""

import hashlib

from curator.errors import CuratorError
from curator.layouts.frames import Frame
from curator.layouts.image import pixels
from curator.layouts.image.stored import Shape, StoredImage
from curator.layouts.layout import ImageSpec
from curator.messages import Changes, Record, first

_Wanted = dict[str | int | None, list[int] | list[str]]


def editable_image(frame: Frame, record: Record) -> StoredImage:
    """Return the frame's image as it is in `record`, or refuse if the record does not hold its pixels."""
    spec = frame.image.spec
    if not spec.feature:
        raise CuratorError("This dataset has no images.")
    if spec.encoding == "path":
        raise CuratorError(
            "The record holds only the path of its image, and Curator does not change that file."
        )
    return StoredImage(spec, record)


def describe_frame(frame: Frame, record: Record) -> Changes:
    """Describe the layout's first image as it is in `record`, in the features that no other step shares."""
    spec = frame.layout.image
    if not record.get(spec.feature):
        return {}
    changes = describe(StoredImage(spec, record))
    return {name: feature for name, feature in changes.items() if frame.owns(name)}


def describe(image: StoredImage) -> Changes:
    """Make the size, format and digest features that the record has true of its image."""
    spec = image.spec
    record = image.record
    wanted: _Wanted = {}
    if isinstance(image.content, bytes):
        old = first(record, spec.format)
        name = pixels.format_of(image.content) or ""
        if isinstance(old, bytes) and format_name(old) != name:
            wanted[spec.format] = [name.upper() if old.isupper() else name]
    stored = first(record, spec.feature)
    if isinstance(stored, bytes):
        wanted[spec.digest] = [hashlib.sha256(stored).hexdigest()]
    return {**size_features(spec, record, image.shape), **_where_present(record, wanted)}


def size_features(spec: ImageSpec, record: Record, shape: Shape) -> Changes:
    """Make the size features that the record has state this shape."""
    height, width, channels = shape
    wanted: _Wanted = {
        spec.height: [height],
        spec.width: [width],
        spec.channels: [channels],
        spec.shape: [shape[axis] for axis in spec.stored_axes],
    }
    if len(record.get(spec.shape or "", ())) == 2:
        wanted[spec.shape] = [height, width]
    return _where_present(record, wanted)


def _where_present(record: Record, wanted: _Wanted) -> Changes:
    return {
        name: record[name].with_values(values)
        for name, values in wanted.items()
        if isinstance(name, str)
        and record.get(name)
        and record[name].is_numeric == isinstance(values[0], int)
    }


def format_name(stated: bytes) -> str:
    """Normalise a stated format, such as `image/JPG`, to the name that Curator uses."""
    name = stated.decode(errors="replace").lower().removeprefix("image/").lstrip(".")
    return {"jpg": "jpeg", "tif": "tiff"}.get(name, name)
