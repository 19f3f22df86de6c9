"""The values that can be painted into a class mask, and what to call them."""

import numpy as np

from curator.gui.state.session import Session


def value_name(session: Session, value: int) -> str:
    """Name a value of the class mask, as in "cat (8)"."""
    if value == session.layout.masks.ignore:
        return f"Ignore ({value})"
    name = session.layout.objects.names.get(value) or ("Background" if value == 0 else None)
    return f"{name} ({value})" if name else f"Class {value}"


def offered_values(session: Session, chosen: int | None) -> list[int]:
    """List the named classes, those in the mask on show and the chosen one, with the ignore value last."""
    values = {0, 1, *session.layout.objects.names, chosen or 0}
    plane = session.shown.class_plane if session.shown else None
    if plane is not None:
        is_run_start = np.diff(plane.ravel(), prepend=plane.dtype.type(0)) != 0
        values.update(np.unique(plane.ravel()[is_run_start])[:256].tolist())
    ignore = session.layout.masks.ignore
    return [*sorted(value for value in values if value >= 0 and value != ignore), ignore]


def describe_target(session: Session, class_value: int | None) -> str:
    """Say what the mask tools would paint now."""
    if class_value is not None:
        return value_name(session, class_value)
    return "the selected object" if session.object_selection.selected else "a new object"
