"""The classes that can be given to what is selected, and the digit keys that stand for them."""

from collections.abc import Mapping
from dataclasses import replace

from curator.gui.state.session import Session
from curator.layouts import Label

_DIGITS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 0)


def box_classes(session: Session) -> dict[Label, str]:
    return session.seen_box_classes.under(session.layout.objects.names)


def labels(session: Session) -> dict[Label, str]:
    return session.seen_labels.under(session.layout.label.names)


def with_id(class_: Label, name: str) -> str:
    """For example "cat (2)", or "2" for a class with no name of its own."""
    return name if name == str(class_) else f"{name} ({class_})"


def digit_keys(classes: Mapping[Label, str]) -> dict[int, Label]:
    """An id from 0 to 9 has its own digit. Other classes take the digits that are left, in order."""
    if all(isinstance(class_, int) and name == str(class_) for class_, name in classes.items()):
        return {digit: digit for digit in _DIGITS}  # With no names, a digit means itself.
    keys: dict[int, Label] = {digit: digit for digit in _DIGITS if digit in classes}
    others = [class_ for class_ in classes if class_ not in keys]
    if all(isinstance(class_, int) and class_ < 0 for class_ in others):
        others.sort(reverse=True)
    return keys | dict(zip((digit for digit in _DIGITS if digit not in keys), others, strict=False))


def add_box_class(session: Session, id_: int, name: str) -> None:
    """Saving adds it to the label map too."""
    layout = session.layout
    session.set_layout(
        replace(layout, objects=replace(layout.objects, names={**layout.objects.names, id_: name}))
    )


def add_label(session: Session, id_: int, name: str) -> None:
    layout = session.layout
    session.set_layout(replace(layout, label=replace(layout.label, names={**layout.label.names, id_: name})))
