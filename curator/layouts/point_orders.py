"""A new order for landmarks: which old points make each new one, and how people write that."""

import re
from collections.abc import Sequence

from curator.errors import CuratorError
from curator.layouts.skeletons import Skeleton

PointOrder = tuple[tuple[int, ...], ...]
"""For each new point, the old points whose mean it is. Mostly there is one."""

REDUCTIONS = {("face-68", "face-5"): "mean(36-41), mean(42-47), 30, 48, 54"}
"""The usual order from one built-in skeleton to another."""
_ITEM = re.compile(r"mean\s*\([^()]*\)|[^,]+", re.IGNORECASE)
_NUMBERS = re.compile(r"([0-9]{1,6})(?:\s*-\s*([0-9]{1,6}))?")


def parse_order(text: str, skeleton: Skeleton) -> PointOrder:
    """Read points by number or name, ranges such as `0-16`, and means such as `mean(36-41)`."""
    order: list[tuple[int, ...]] = []
    for item in _ITEM.findall(re.sub(r",\s+", ",", text.strip())):
        if mean := re.fullmatch(r"mean\s*\((.*)\)", item, re.IGNORECASE):
            order.append(tuple(number for word in mean[1].split(",") for number in _points(word, skeleton)))
        elif item.strip():
            order += [(number,) for number in _points(item, skeleton)]
    if not order:
        raise CuratorError("List the points to keep in their new order, such as 1, 0, 2-4.")
    return tuple(order)


def usual_orders(skeleton: Skeleton) -> dict[str, str]:
    """Return the orders that people often want for a skeleton, by title."""
    orders = {f"Reduce to {new}": order for (old, new), order in REDUCTIONS.items() if old == skeleton.name}
    if skeleton.pairs:
        orders["Exchange left and right"] = ", ".join(map(str, skeleton.mirror_order))
    return orders


def _points(word: str, skeleton: Skeleton) -> Sequence[int]:
    word = word.strip()
    count = len(skeleton.points)
    numbers = _NUMBERS.fullmatch(word)
    if numbers is None:
        if word not in skeleton.points:
            raise CuratorError(f"No point is called “{word}”. Give a name, a number or a range such as 0-4.")
        return [skeleton.points.index(word)]
    first = int(numbers[1])
    last = int(numbers[2] or first)
    if max(first, last) >= count:
        raise CuratorError(f"There is no point {max(first, last)}. They count from 0 to {count - 1}.")
    step = 1 if first <= last else -1
    return range(first, last + step, step)
