"""The values that can be painted into a class mask, and what to call them."""

from collections.abc import Mapping

import numpy as np

from curator.gui.state.session import Session
from curator.layouts import Layout

_MOST_LISTED = 256


def offered_values(session: Session, chosen: int | None) -> dict[int, str]:
    """Name the known classes, those in the mask on show and the chosen one, with the ignore value last."""
    layout = session.layout
    ignore = layout.masks.ignore
    present = _present_values(session)
    values = {0, 1, *_names(layout), *present, chosen or 0}
    offered = {value: _name(layout, value) for value in sorted(values) if value >= 0 and value != ignore}
    is_black_and_white = present - {0} == {ignore} == {255}
    return offered | {ignore: f"{'White' if is_black_and_white else 'Ignore'} ({ignore})"}


def describe_target(session: Session, class_value: int | None) -> str:
    """Say what the mask tools would paint now."""
    if class_value is None:
        return "the selected object" if session.object_selection.selected else "a new object"
    is_named = class_value in _names(session.layout)
    return _name(session.layout, class_value) if is_named else f"the value {class_value}"


def _names(layout: Layout) -> Mapping[int, str]:
    """Return the names of a class mask's values. Where there are objects too, the names are theirs."""
    return {} if layout.masks.instances else layout.objects.names


def _name(layout: Layout, value: int) -> str:
    name = _names(layout).get(value)
    return f"{name} ({value})" if name else f"Class {value}"


def _present_values(session: Session) -> set[int]:
    if session.shown is None or session.shown.class_plane is None:
        return set()
    values = session.shown.class_plane.ravel()
    run_starts = np.append(values[:1], values[1:][values[1:] != values[:-1]])
    return set(np.unique(run_starts)[:_MOST_LISTED].tolist())
