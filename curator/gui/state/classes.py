"""The classes that can be given to what is selected, and the digit keys that stand for them."""

import itertools
from collections.abc import Mapping
from dataclasses import replace

from curator.document import Edit
from curator.gui.state.session import Session
from curator.layouts import Label

_DIGITS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 0)
_MOST_JUDGED = 1000
"""Named classes are listed first, so the first few tell whether there are any."""


def box_classes(session: Session) -> Mapping[Label, str]:
    """Name each box class: the layout's first, then any others that the records hold."""
    return session.seen_box_classes.under(session.layout.objects.names)


def labels(session: Session) -> Mapping[Label, str]:
    """Name each label: the layout's first, then any others that the records hold."""
    return session.seen_labels.under(session.layout.label.names)


def has_several(session: Session) -> bool:
    """Whether there is more than one class, or more than one label, to choose among."""
    return len(box_classes(session)) > 1 or len(labels(session)) > 1


def with_id(class_: Label, name: str) -> str:
    """Write a class as "cat (2)", or as "2" if it has no name of its own."""
    return name if name == str(class_) else f"{name} ({class_})"


def digit_keys(classes: Mapping[Label, str]) -> dict[int, Label]:
    """Give classes digit keys. An id from 0 to 9 has its own; others take what is left, in order."""
    first_classes = itertools.islice(classes.items(), _MOST_JUDGED)
    if all(isinstance(class_, int) and name == str(class_) for class_, name in first_classes):
        return {digit: digit for digit in _DIGITS}  # With no names, a digit means itself.
    keys: dict[int, Label] = {digit: digit for digit in _DIGITS if digit in classes}
    others = [class_ for class_ in itertools.islice(classes, _MOST_JUDGED) if class_ not in keys]
    if all(isinstance(class_, int) and class_ < 0 for class_ in others):
        others.sort(reverse=True)
    return keys | dict(zip((digit for digit in _DIGITS if digit not in keys), others, strict=False))


def add_box_class(session: Session, id_: int, name: str) -> None:
    """Name a new class, as an undo step. Saving adds it to the label map too."""
    layout = session.layout
    objects = replace(layout.objects, names={**layout.objects.names, id_: name})
    session.apply(Edit(f"Add class “{name}”", layout=replace(layout, objects=objects)))


def add_label(session: Session, id_: int, name: str) -> None:
    """Name a new label, as an undo step."""
    layout = session.layout
    label = replace(layout.label, names={**layout.label.names, id_: name})
    session.apply(Edit(f"Add label “{name}”", layout=replace(layout, label=label)))
