"""The marks on a record's thumbnail and table row."""

from typing import NamedTuple

from PySide6.QtGui import QColor

from curator.arrays import holds
from curator.document import REVIEWED
from curator.gui.state.session import Session
from curator.gui.widgets import theme


class Badge(NamedTuple):
    icon: str
    colour: QColor
    text: str


def badges(session: Session, number: int) -> list[Badge]:
    snapshot = session.snapshot
    found = []
    if snapshot.is_dropped(number):
        found.append(Badge("drop", theme.ERROR, "Dropped"))
    elif holds(snapshot.history.touched, number):
        found.append(Badge("editor", theme.colour(theme.Role.Highlight), "Edited"))
    if findings := session.findings and session.findings.of_record(number):
        worst = findings[0].severity
        text = "\n".join(finding.message for finding in findings[:8])
        found.append(Badge(worst, theme.ERROR if worst == "error" else theme.WARNING, text))
    if session.has_mark(REVIEWED, number):
        found.append(Badge("reviewed", theme.GOOD, "Reviewed"))
    if others := [tag for tag, records in session.document.tags.items() if holds(records, number)]:
        found.append(Badge("tag", QColor("#7C5CD6"), "Tags: " + ", ".join(others)))
    return found
