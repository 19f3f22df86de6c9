"""Changes to a frame's image, with the features that describe it kept true."""

import hashlib
from dataclasses import replace

import numpy as np
from PIL import Image

from curator.arrays import Array
from curator.errors import CuratorError
from curator.layouts.editor import Editor
from curator.layouts.image import losses, pixels
from curator.layouts.image.stored import Shape, StoredImage, stored_images
from curator.layouts.layout import ImageSpec
from curator.layouts.shapes import areas, unmodelled
from curator.layouts.shapes.coordinates import Cells, point_index
from curator.layouts.shapes.masks import stored_masks
from curator.layouts.shapes.unmodelled import Motion
from curator.layouts.skeletons import skeleton_of
from curator.messages import Changes, Feature, Record, first

_Wanted = dict[str | int | None, list[int] | list[str]]


def mirror(editor: Editor, allow_loss: bool = False) -> None:
    """Flip the image, its masks and its objects. A JPEG becomes a PNG, so that no pixel changes."""
    layout = editor.layout
    before = editor.annotation
    width = before.size[0]
    placed = [spec.features[0] for spec in (layout.boxes, layout.landmarks) if spec]
    if any(editor.record.get(name) and not editor.frame.owns(name) for name in placed):
        raise CuratorError("The record's images share their objects, so one cannot be mirrored alone.")
    spec = _stored(editor).spec
    if not allow_loss:
        advice = "An export can mirror it, if you allow the loss."
        losses.refuse("Mirroring this image", losses.of_moving(editor, Motion.TURN), advice)
    masks = unmodelled.mask_names(layout, editor.record, before.size)
    for name in (layout.image.feature, *layout.image.others):
        if name not in masks and (name == spec.feature or editor.record.get(name)):
            flipped = [_mirrored(image).values for image in stored_images(spec, editor.record, name)]
            editor.set({name: editor.record[name].with_values(np.concatenate(flipped))})
    _describe(editor, only=(spec.format, spec.digest))
    for name in masks:
        flipped = [_mirrored(mask).values for mask in stored_masks(editor.record[name], before.size)]
        editor.set({name: editor.record[name].with_values(np.concatenate(flipped))})
    if len(before.boxes):
        left, top, right, bottom = before.boxes.T
        editor.place_boxes(range(len(left)), np.stack([width - right, top, width - left, bottom], axis=1))
    for index, points in enumerate(before.points):
        editor.set_points(index, points * [-1, 1] + [width, 0], before.visibility[index])
        swap_sides(editor, index)


def swap_sides(editor: Editor, index: int) -> None:
    """Exchange an object's left and right landmarks, each with its visibility and depth."""
    spec = editor.layout.landmarks
    annotation = editor.annotation
    assert spec is not None
    order = skeleton_of(spec, annotation.points.shape[1]).mirror_order
    cells = Cells(editor.record, spec)
    where = point_index(spec, cells, len(annotation.boxes))[index]
    changes = dict(cells.changes(where, cells.values[where[order]]))
    folder = spec.features[0].rpartition("/")[0]
    for name, feature in editor.record.items():
        in_folder = folder.endswith("point") and name.startswith(folder + "/")
        is_beside = name == spec.visibility or in_folder or name.startswith(f"{spec.features[0]}_")
        is_per_point = feature.is_numeric and len(feature) == annotation.visibility.size
        if is_beside and is_per_point and name not in spec.features:
            values = feature.values.reshape(annotation.visibility.shape).copy()
            values[index] = values[index, order]
            changes[name] = feature.with_values(values)
    editor.set(changes)


def replace_image(editor: Editor, data: bytes) -> None:
    """Put an image file in the place of the image. Where pixels are stored raw, it must have their size."""
    image = _stored(editor)
    new = pixels.decode(data)
    try:
        old = image.content
    except pixels.Undecodable:
        if image.spec.encoding not in ("auto", "encoded", "base64"):
            raise
        old = b""
    if isinstance(old, bytes):
        size = editor.annotation.size
        if new.shape[1::-1] != size and unmodelled.mask_names(editor.layout, editor.record, size):
            raise CuratorError("The record has masks, so the new image must have the size of the old one.")
        _set_content(editor, data)
        return
    if new.shape[:2] != old.shape[:2]:
        raise CuratorError(
            f"The record holds raw pixels of {old.shape[1]}×{old.shape[0]}, "
            f"and the new image is {new.shape[1]}×{new.shape[0]}."
        )
    _set_content(editor, image.reordered(_like(new, old, image.spec.levels)))


def image_file(image: StoredImage) -> tuple[bytes, str]:
    """The image as a file, and its format: the stored bytes if they are one, or else a PNG as displayed."""
    if isinstance(image.content, bytes):
        return image.content, pixels.format_of(image.content) or "bin"
    return pixels.encode(image.pixels()), "png"


def described(image: StoredImage) -> Changes:
    """The size, format and digest features that the record has, made true of its image."""
    spec = image.spec
    record = image.record
    wanted: _Wanted = {}
    if isinstance(image.content, bytes):
        old = first(record, spec.format)
        name = pixels.format_of(image.content) or ""
        if isinstance(old, bytes) and format_name(old) != name:
            wanted[spec.format] = [name.upper() if old.isupper() else name]
    if isinstance(stored := first(record, spec.feature), bytes):
        wanted[spec.digest] = [hashlib.sha256(stored).hexdigest()]
    return {**size_features(spec, record, image.shape), **_where_present(record, wanted)}


def size_features(spec: ImageSpec, record: Record, shape: Shape) -> Changes:
    """Those that the record has, stating this shape."""
    height, width, channels = shape
    wanted: _Wanted = {
        spec.height: [height],
        spec.width: [width],
        spec.channels: [channels],
        spec.shape: [channels, height, width] if spec.axis_order == "chw" else [height, width, channels],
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
    name = stated.decode(errors="replace").lower().removeprefix("image/").lstrip(".")
    return {"jpg": "jpeg", "tif": "tiff"}.get(name, name)


def _stored(editor: Editor) -> StoredImage:
    spec = editor.frame.image.spec
    if not spec.feature:
        raise CuratorError("This dataset has no images.")
    if spec.encoding == "path":
        raise CuratorError(
            "The record holds only the path of its image, and Curator does not change that file."
        )
    return StoredImage(spec, editor.record)


def _set_content(editor: Editor, content: bytes | Array) -> None:
    image = _stored(editor)
    if image.record.get(image.spec.feature):
        editor.set({image.spec.feature: image.with_content(content)})
    else:
        editor.set({image.spec.feature: Feature.of_bytes([bytes(content)])})
    old_size = editor.annotation.size
    editor.annotation = replace(editor.annotation, size=_stored(editor).size or old_size)
    _describe(editor)
    if image.size and editor.layout.boxes:
        image_growth = float(np.prod(editor.annotation.size) / np.prod(old_size))
        growth = image_growth if editor.layout.boxes.units == "fractions" else 1.0
        count = len(editor.annotation.boxes)
        editor.set(areas.scaled(editor.layout, editor.record, count, growth, image_growth))


def _describe(editor: Editor, only: tuple[str | None, ...] | None = None) -> None:
    """The features describe the layout's first image. Those that several steps share are left alone."""
    image = StoredImage(editor.layout.image, editor.record)
    changes = described(image) if image.record.get(image.spec.feature) else {}
    names = [name for name in changes if editor.frame.owns(name) and (not only or name in only)]
    editor.set({name: changes[name] for name in names})


def _mirrored(image: StoredImage) -> Feature:
    content = image.content
    return image.with_content(_mirrored_file(content) if isinstance(content, bytes) else content[:, ::-1])


def _mirrored_file(data: bytes) -> bytes:
    with pixels.opened(data) as image:
        return pixels.encode_exactly(image.transpose(Image.Transpose.FLIP_LEFT_RIGHT))


def _like(new: Array, old: Array, levels: tuple[float, ...]) -> Array:
    """`new` with the channels, type and scale of `old`."""
    modes = {1: "L", 3: "RGB", 4: "RGBA"}
    if old.shape[2] not in modes:
        raise CuratorError(f"An image file cannot stand in for {old.shape[2]} channels of raw pixels.")
    shown = pixels.for_display(new)
    image = Image.fromarray(shown[..., 0] if shown.shape[2] == 1 else shown).convert(modes[old.shape[2]])
    low, high = (0, 255) if old.dtype == np.uint8 else levels or (0, 255)
    scaled = np.atleast_3d(np.asarray(image)) * ((high - low) / 255) + low
    return np.asarray(scaled if old.dtype.kind == "f" else np.rint(scaled), old.dtype)
