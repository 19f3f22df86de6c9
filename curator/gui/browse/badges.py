"""The marks on a record's thumbnail and table row."""

from typing import NamedTuple

from PySide6.QtGui import QColor

from curator.arrays import holds
from curator.document import REVIEWED
from curator.gui.state.remedies import explain
from curator.gui.state.session import Session
from curator.gui.widgets import theme

_MOST_FINDINGS = 8
_TAG_COLOUR = QColor("#7C5CD6")


class Badge(NamedTuple):
    """An icon on a coloured disc, and its tooltip."""

    icon: str
    colour: QColor
    text: str


def badges(session: Session, number: int) -> list[Badge]:
    """List what is notable about a record: its edits, findings, review, tags and note."""
    snapshot = session.snapshot
    found = []
    if snapshot.is_dropped(number):
        found.append(Badge("drop", theme.ERROR, "Dropped"))
    elif holds(snapshot.history.touched, number):
        found.append(Badge("editor", theme.colour(theme.Role.Highlight), "Edited"))
    if findings := session.findings and session.findings.of_record(number):
        worst = findings[0].severity
        text = "\n".join(explain(finding.message) for finding in findings[:_MOST_FINDINGS])
        found.append(Badge(worst, theme.ERROR if worst == "error" else theme.WARNING, text))
    if session.has_mark(REVIEWED, number):
        found.append(Badge("reviewed", theme.GOOD, "Reviewed"))
    if tags := [tag for tag, records in session.document.tags.items() if holds(records, number)]:
        found.append(Badge("tag", _TAG_COLOUR, "Tags: " + ", ".join(tags)))
    if note := session.document.notes.get(number):
        found.append(Badge("note", _TAG_COLOUR, f"Note: {note}"))
    return found
