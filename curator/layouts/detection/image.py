"""Which feature is the image, and how it is stored. Content decides; names only break ties."""

import math
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from curator.layouts.detection.sample import Sample, is_mask_name, wide_types
from curator.layouts.feature_names import vocabulary, words
from curator.layouts.image import pixels
from curator.layouts.image.pixels import Undecodable
from curator.layouts.image.stored import StoredImage, complete_shape, from_base64
from curator.layouts.layout import Dimension, Dtype, Encoding, ImageSpec
from curator.messages import Feature, Kind, tensors
from curator.messages.values import as_text

_IMAGE_WORDS = vocabulary("image images img imgs pixels frame frames picture photo rgb im")
_WEAK_WORDS = vocabulary("data raw x input inputs encoded bytes")
_NOT_IMAGE_WORDS = vocabulary(
    "embedding embeddings features feature vector logits landmarks keypoints marks bbox boxes "
    "audio wav waveform text caption tokens ids hash signature"
)
_SIZE_NAMES = {
    "height": ("image_height", "img_height", "height", "rows", "nrows", "img_h", "image_h", "im_h"),
    "width": ("image_width", "img_width", "width", "cols", "ncols", "columns", "img_w", "image_w", "im_w"),
    "channels": ("channels", "channel", "depth", "bands", "img_c", "image_c"),
}
_BOX_WORDS = vocabulary(
    "box bbox boxes bboxes bndbox rect object objects roi face facebbx crop orig original"
)
_BASE64 = re.compile(rb"(data:[\w/+-]+;base64,)?[\w+/\n-]{60}")
_IMAGE_PATH = re.compile(rb"[^\x00-\x1f]{1,4096}\.(jpe?g|png|bmp|gif|webp|tiff?|p[gp]m)", re.IGNORECASE)
_RANKS: dict[Encoding, int] = {"auto": 4, "tensor": 3, "base64": 3, "raw": 2, "path": 1}
_REASONS = {
    "auto": "begins with an image file's signature",
    "tensor": "is a serialized tensor",
    "base64": "is base64 text",
    "path": "is the path of an image file",
}


def find_image(sample: Sample, template: ImageSpec) -> ImageSpec:
    """Find the feature that reads best as an image, starting from what the template says."""
    spec = _with_metadata_features(sample, template)
    names = [spec.feature] if sample.features(spec.feature) else list(sample.kinds)
    readings = (_read_as_image(sample, replace(spec, feature=name)) for name in names)
    found = list(filter(None, readings))
    if not found:
        kept = spec.feature in sample.kinds or not sample.records
        return spec if kept else replace(spec, feature="")
    best = max(found, key=lambda candidate: _rank(sample, candidate))
    best = with_levels(sample, _with_axis_order(sample, best))
    if best.encoding == "auto" and _states_width_first(sample, best):
        best = replace(best, shape=None)
    sample.note(_describe_choice(sample, best))
    others = [name for name in sample.kinds if name != best.feature and _holds_files(sample, name)]
    usable = best.encoding == "auto"
    return replace(best, others=tuple(name for name in others if usable and not is_mask_name(name)))


def _with_metadata_features(sample: Sample, spec: ImageSpec) -> ImageSpec:
    """The features that state the image's size, format and digest."""
    plain = [name for name in sample.kinds if not _BOX_WORDS & set(words(name))]
    scalars = [name for name in plain if sample.lengths(name) == {1}]
    sizes: dict[str, Dimension] = {}
    for role, endings in _SIZE_NAMES.items():
        given = getattr(spec, role)
        found = sample.find_by_name(endings, [name for name in scalars if name in sample.numeric])
        sizes[role] = given if isinstance(given, int) or sample.if_present(given) else found
    if not sizes["height"] and not sizes["width"] and {"h", "w"} <= set(scalars) and "x" not in sample.kinds:
        sizes |= {"height": "h", "width": "w"}
    shapes = [name for name in plain if name in sample.numeric and sample.lengths(name) <= {2, 3}]
    texts = [name for name in plain if sample.kinds[name] is Kind.BYTES and not is_mask_name(name)]
    return replace(
        spec,
        height=sizes["height"],
        width=sizes["width"],
        channels=sizes["channels"],
        shape=sample.if_present(spec.shape)
        or sample.find_by_name(("image_shape", "shape", "dims", "size"), shapes),
        format=sample.if_present(spec.format) or sample.find_by_name(("image_format", "format"), texts),
        digest=sample.if_present(spec.digest),
    )


def _states_width_first(sample: Sample, spec: ImageSpec) -> bool:
    """Whether the shape feature puts the width first, as one named `size` often does."""
    images = [StoredImage(spec, record) for record in sample.records[:16]] if spec.shape else []
    return any(image.size == image.stated_shape[:2] != image.stated_shape[1::-1] for image in images)


def _holds_files(sample: Sample, name: str) -> bool:
    values = sample.first_values(name)
    return bool(values) and sum(pixels.format_of(value) is not None for value in values) * 2 >= len(values)


def is_image_name(name: str) -> bool:
    return not _IMAGE_WORDS.isdisjoint(words(name))


def is_other_name(name: str) -> bool:
    """Tell whether a name says that its feature is something other than an image."""
    return not _NOT_IMAGE_WORDS.isdisjoint(words(name))


def could_be_pixels(name: str) -> bool:
    """Tell whether a name is that of an image, or is as vague as `data`."""
    return is_image_name(name) or not _WEAK_WORDS.isdisjoint(words(name))


def _item_count(feature: Feature) -> int:
    return len(feature) if feature.is_numeric else len(feature.values[0])


def _read_as_image(sample: Sample, spec: ImageSpec) -> ImageSpec | None:
    """How the feature would have to be read to be an image, if it can be."""
    name_words = set(words(spec.feature))
    if sample.kinds[spec.feature] is not Kind.BYTES:
        return _as_raw(sample, spec) if _could_be_listed_pixels(sample, spec) else None
    values = sample.first_values(spec.feature)
    if not values:
        return None
    if _holds_files(sample, spec.feature):
        guess = replace(spec, encoding="auto")
        is_raw = len(values) == 1 and not _is_readable(sample, guess) and _as_raw(sample, spec)
        return is_raw or guess
    if (tensor := tensors.decode(values[0])) is not None:
        has_area = tensor.size >= 16 and (tensor.ndim < 2 or min(tensor.shape[-3:-1]) > 0)
        is_picture = tensor.dtype == object or has_area
        guess = replace(spec, encoding="tensor")
        coordinates = tensor.ndim == 2 and tensor.shape[1] <= 4
        suits = is_picture and not coordinates and not name_words & _NOT_IMAGE_WORDS
        return guess if suits and _is_readable(sample, guess) else None
    if _IMAGE_PATH.fullmatch(values[0]):
        return replace(spec, encoding="path", root=spec.root or str(sample.folder))
    is_flat_image = len(set(values[0][:4096])) == 1 and is_image_name(spec.feature)
    if all(as_text(value[:4096]) is not None for value in values) and not is_flat_image:
        if _is_base64_image(sample, spec, values[0]):
            return replace(spec, encoding="base64")
        if not all(StoredImage(spec, sample.records[0]).stated_shape[:2]):
            return None
    return _as_raw(sample, spec)


def _could_be_listed_pixels(sample: Sample, spec: ImageSpec) -> bool:
    """Whether a list of numbers may be raw pixels.

    Under a vague name, integers beyond a byte are more likely to be tokens.
    """
    name_words = words(spec.feature)
    features = sample.features(spec.feature)
    if _NOT_IMAGE_WORDS.intersection(name_words) or min(sample.lengths(spec.feature), default=0) < 16:
        return False
    if is_image_name(spec.feature):
        return True
    are_tokens = features[0].kind is Kind.INT and features[0].values.max() > 255 and not spec.height
    return bool(_WEAK_WORDS.intersection(name_words[-1:])) and not are_tokens


def _is_base64_image(sample: Sample, spec: ImageSpec, text: bytes) -> bool:
    try:
        if not _BASE64.match(text):
            return False
        is_file = pixels.format_of(from_base64(text)) is not None
    except Undecodable:
        return False
    named = is_image_name(spec.feature)
    return (is_file or (named and len(text) > 256)) and _is_readable(sample, replace(spec, encoding="base64"))


def _is_readable(sample: Sample, spec: ImageSpec) -> bool:
    """Whether this spec reads an image in most of the records that have the feature."""
    records = [record for record in sample.records if record.get(spec.feature)][:16]
    opened = 0
    for record in records:
        try:
            opened += StoredImage(spec, record).shape[0] > 0
        except Undecodable:
            continue
    return opened * 2 >= len(records) > 0


def _as_raw(sample: Sample, spec: ImageSpec) -> ImageSpec | None:
    """The spec for reading the feature as raw pixels, if any item type fits its length."""
    record = next((record for record in sample.records if record.get(spec.feature)), None)
    if record is None:
        return None
    stated = StoredImage(spec, record).stated_shape
    feature = record[spec.feature]
    if not all(stated[:2]):
        name_words = set(words(spec.feature))
        smallest = 48 if name_words & _IMAGE_WORDS else 256
        if _item_count(feature) < smallest or name_words & _NOT_IMAGE_WORDS:
            return None
    if feature.is_numeric:
        guess = replace(spec, encoding="raw")
        return guess if _is_readable(sample, guess) else None
    data = b"".join(value[:32768] for value in sample.first_values(spec.feature))
    wide = wide_types(data) if len(set(data)) > 8 else []  # Flat colour can pass for anything.
    types: list[Dtype] = [*wide, "uint8", "uint16", "float32"]
    for dtype in types:
        guess = replace(spec, encoding="raw", dtype=None if dtype == "uint8" else dtype)
        if _is_readable(sample, guess):
            return _with_usual_shape(sample, guess)
    return None


def _with_usual_shape(sample: Sample, spec: ImageSpec) -> ImageSpec:
    """Read what looks like two channels of bytes as one of 16-bit values, which is likelier."""
    record = next(record for record in sample.records if record.get(spec.feature))
    stated = StoredImage(spec, record).stated_shape
    shape = complete_shape(_item_count(record[spec.feature]), *stated)
    has_two_channels = not spec.dtype and not stated[2] and shape and shape[2] == 2
    return replace(spec, dtype="uint16") if has_two_channels else spec


def _rank(sample: Sample, spec: ImageSpec) -> tuple[bool, bool, int, bool, int]:
    named = is_image_name(spec.feature)
    size = _item_count(sample.features(spec.feature)[0])
    return spec.encoding != "path", not is_mask_name(spec.feature), _RANKS[spec.encoding], named, size


def _with_axis_order(sample: Sample, spec: ImageSpec) -> ImageSpec:
    """Put the channels first if the stated shape does, as in 3×224×224."""
    if spec.encoding == "tensor":
        tensor = tensors.decode(sample.first_values(spec.feature)[0])
        shape = list(tensor.shape) if tensor is not None else []
    else:
        stated = sample.features(spec.shape) if spec.shape else []
        shape = stated[0].values.tolist() if stated else []
    return replace(spec, axis_order="chw") if len(shape) >= 3 and shape[-3] <= 4 < shape[-1] else spec


def with_levels(sample: Sample, spec: ImageSpec) -> ImageSpec:
    """Set the values shown as black and white. They hold for the dataset, so a dark image stays dark."""
    low = math.inf
    high = -math.inf
    is_float = False
    seen = 0
    for record in sample.records if spec.encoding not in ("auto", "path") else []:
        try:
            content = StoredImage(spec, record).content
        except Undecodable:
            continue
        if isinstance(content, bytes) or content.dtype == np.uint8 or seen > 1 << 22:
            break
        least, most = pixels.extremes(content)
        low = min(low, least)
        high = max(high, most)
        is_float = content.dtype.kind == "f"
        seen += content.size
    return replace(spec, levels=pixels.levels_for(low, high, is_float)) if seen else spec


def _describe_choice(sample: Sample, spec: ImageSpec) -> str:
    if spec.encoding != "raw":
        return f"“{spec.feature}” {_REASONS[spec.encoding]}."
    shapes: Counter[str] = Counter()
    for record in sample.records[:16]:
        try:
            shapes[StoredImage(spec, record).description()] += 1
        except Undecodable:
            continue
    stated = spec.shape or (spec.height and spec.width)
    source = "as its size features state" if stated else "the only square that its length allows"
    usual = shapes.most_common(1)[0][0] if shapes else "an unknown size"
    order = "" if "grey" in usual else " Nothing in the file states the channel order."
    return f"“{spec.feature}” holds raw pixels: {usual}, {source}.{order}"
