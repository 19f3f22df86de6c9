"""Which features run parallel to the objects, and how many values each has for one."""

from collections import Counter
from dataclasses import replace

from curator.layouts.detection.sample import Sample
from curator.layouts.feature_names import stems, vocabulary, words
from curator.layouts.frames import Frame
from curator.layouts.layout import Layout, ListSpec
from curator.layouts.shapes import attributes, unmodelled
from curator.messages import first

_COUNT_WORDS = vocabulary("num n count number")
_OBJECT_WORDS = vocabulary("object objects obj objs box boxes bbox bboxes faces instances detections regions")
_IMAGE_FACTS = vocabulary("image img size shape dims mean std")
_SHORT_STRIDE = 4
_ENOUGH_FRAMES = 10


def with_lists(sample: Sample, layout: Layout) -> Layout:
    """Learn which lists have values for every object, so that a record's first object can start them."""
    frames = object_frames(sample, layout)
    count = layout.objects.count or next((n for n in sample.numeric if _counts_objects(frames, n)), None)
    layout = replace(layout, objects=replace(layout.objects, count=count))
    learnt = {
        name: ListSpec(name, sample.kinds[name], stride)
        for name, stride in strides_of(sample, frames).items()
        if name != count and not attributes.holds_vertices(layout, name)
        if _is_surely_parallel(sample, layout, name, stride)
        if not _has_runs(frames, name) and _is_surely_even(frames, layout, name, stride)
    }
    masks = layout.masks.instances
    if masks and masks in sample.kinds and sample.features(masks):
        learnt[masks] = ListSpec(masks, sample.kinds[masks])
    given = {spec.feature: spec for spec in layout.objects.lists}
    lists = given | {name: spec for name, spec in learnt.items() if name not in given}
    return replace(layout, objects=replace(layout.objects, lists=tuple(lists.values())))


def is_count_name(name: str) -> bool:
    return not _COUNT_WORDS.isdisjoint(words(name))


def object_frames(sample: Sample, layout: Layout) -> list[Frame]:
    """The sample's frames, unless the layout has no lists of objects."""
    return [] if layout.holds_one_object else sample.frames(layout)


def _counts_objects(frames: list[Frame], name: str) -> bool:
    name_words = set(words(name))
    if not is_count_name(name) or not name_words & _OBJECT_WORDS or "keypoint" in name_words:
        return False
    return bool(frames) and all(
        len(frame.record.get(name, ())) == 1 and first(frame.record, name) == len(frame.annotation)
        for frame in frames
    )


def _has_runs(frames: list[Frame], name: str) -> bool:
    """Whether a list holds a run of its own length for each object.

    The runs may all have one length in the sample, but a new object's run is empty.
    """
    filled = [frame for frame in frames if frame.record.get(name)]
    layout = filled[0].layout
    is_placed = any(spec and name in spec.features for spec in (layout.boxes, layout.landmarks))
    return not is_placed and all(
        attributes.run_lengths(frame.layout, frame.record, name, len(frame.annotation)) is not None
        for frame in filled
    )


def _is_surely_even(frames: list[Frame], layout: Layout, name: str, stride: int) -> bool:
    """Whether every object has `stride` values. Outlines of 6 and 10 values also make 8 on average."""
    points = layout.landmarks
    is_known = name in attributes.known_lists(layout) or (
        points and attributes.is_beside_points(points, name, stride)
    )
    if stride == 1 or is_known or unmodelled.is_description(name):
        return True
    filled = [frame for frame in frames if frame.record.get(name)]
    counts = {len(frame.annotation) for frame in filled}
    is_shown = len(counts) > 1 or counts == {1}
    if unmodelled.OUTLINES.isdisjoint(stems(name)):
        return is_shown or stride <= _SHORT_STRIDE or len(filled) >= _ENOUGH_FRAMES
    return is_shown and all(len(frame.record[name]) == stride * len(frame.annotation) for frame in filled)


def strides_of(sample: Sample, frames: list[Frame]) -> dict[str, int]:
    """The features whose length is nearly always one multiple of the number of objects, where they occur."""
    counted = [(frame.record, len(frame.annotation)) for frame in frames]
    strides = {}
    for name in sample.kinds:
        ratios = Counter(len(record[name]) / count for record, count in counted if count and name in record)
        stray = sum(1 for record, count in counted if not count and record.get(name))
        for ratio, seen in ratios.most_common(1):
            if ratio >= 1 and ratio.is_integer() and seen >= 0.9 * (ratios.total() + stray):
                strides[name] = int(ratio)
    return strides


def _is_surely_parallel(sample: Sample, layout: Layout, name: str, stride: int) -> bool:
    """Whether a list belongs to the objects.

    Outside the prefix, one value proves nothing: `image/class/label` matches one object by chance.
    """
    packed = [spec for spec in (layout.boxes, layout.landmarks) if spec and spec.packing != "list"]
    if any(name in spec.features for spec in packed):
        return False
    if attributes.list_names(layout, [name]):
        return True
    if layout.objects.prefix or name in (layout.image.feature, layout.image.shape):
        return False
    lengths = sample.lengths(name)
    return len(lengths) > 1 or (stride == 1 and lengths != {1} and _IMAGE_FACTS.isdisjoint(words(name)))
