"""What the formats say of their keypoints: names, edges and `flip_idx`."""

from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element

from curator.errors import CuratorError
from curator.exchange.lines import parse_integer
from curator.exchange.survey import Survey
from curator.geometry.skeleton import Skeleton
from curator.layouts.skeletons import numbered_points
from curator.layouts.stated_skeletons import for_classes, stated_skeleton


def of_coco_category(category: Mapping[str, Any], survey: Survey) -> Skeleton | None:
    """Read a category's skeleton. Its edges count from 1, unless one of them names a point 0."""
    names = category.get("keypoints")
    if not names:
        return None
    edges = category.get("skeleton") or ()
    first = 0 if any(isinstance(edge, list) and 0 in edge for edge in edges) else 1
    return _read(names, edges, category.get("flip_idx") or (), survey, first)


def of_yolo_description(
    data: Mapping[str, Any], count: int, class_count: int, survey: Survey
) -> tuple[Skeleton, ...]:
    """Read `kpt_names` and `flip_idx`, and the `kpt_edges` and `kpt_flip_idx` that Curator adds."""
    shared_flip = data.get("flip_idx") or ()
    names = data.get("kpt_names") or ()
    if not count or not (names or shared_flip):
        return ()
    if not isinstance(names, dict):
        return (_read(names or numbered_points(count), (), shared_flip, survey),)
    by_class = {}
    for key, own_names in names.items():
        edges = (data.get("kpt_edges") or {}).get(key, ())
        flip = (data.get("kpt_flip_idx") or {}).get(key, shared_flip[: len(own_names)])
        if own_names:
            by_class[parse_integer(key)] = _read(own_names, edges, flip, survey)
    return for_classes(by_class, class_count)


def of_voc_keypoints(element: Element, survey: Survey) -> Skeleton | None:
    """Read the names of a `keypoints` element's points, and its `edges` and `flip_idx`."""
    names = [point.get("name", "") for point in element.findall("keypoint")]
    if not names or not all(names):
        return None
    edges = [edge.split("-") for edge in element.get("edges", "").split()]
    return _read(names, edges, element.get("flip_idx", "").split(), survey)


def _read(names: Any, edges: Any, flip_idx: Any, survey: Survey, first: int = 0) -> Skeleton:
    points = [str(name) for name in names]
    segments = []
    try:
        segments = [[parse_integer(point) - first for point in edge] for edge in edges]
        stated_skeleton(points, segments)
    except (CuratorError, TypeError):
        survey.note("Edges that do not fit their keypoints were left out", points[0])
        segments = []
    try:
        return stated_skeleton(points, segments, [parse_integer(point) for point in flip_idx])
    except (CuratorError, TypeError):
        survey.note("A flip_idx that does not exchange the keypoints in pairs was left out")
        return stated_skeleton(points, segments)
