"""The text of the export dialog's preview."""

import html
from collections.abc import Iterable, Sequence

from PySide6.QtGui import QColor

from curator.export.dry_run import Preview
from curator.gui.state.remedies import explain
from curator.gui.widgets import theme
from curator.text import counted, size_text

_MOST_FILES_LISTED = 8


def preview_html(previews: Sequence[Preview]) -> str:
    """Describe what the jobs would write, replace and lose."""
    files = {path: count for each in previews for path, count in each.files.items()}
    names = _abridge([f"{path.name}: {count:,}" for path, count in files.items()])
    companions = _abridge([path.name for each in previews for path in each.companions])
    replaced = _abridge([path.name for each in previews for path in each.overwrites])
    losses = dict.fromkeys(loss for each in previews for loss in each.losses)
    return "".join(
        [
            _section(f"Writes {counted(sum(files.values()), 'record')}", [*names, *companions]),
            _space_section(previews),
            _section("Replaces", replaced, theme.WARNING),
            _section("Note", dict.fromkeys(explain(note) for each in previews for note in each.notes)),
            _section("The target cannot hold", losses, theme.WARNING) or "<p>Nothing is lost.</p>",
        ]
    )


def refusal_html(reason: str) -> str:
    """Say why nothing can be exported."""
    return _section("This cannot be exported", [reason], theme.ERROR)


def failures_html(reasons: Sequence[str]) -> str:
    """Say why some jobs of a batch would fail."""
    title = f"{counted(len(reasons), 'job')} would fail, and the rest go on"
    return _section(title, reasons, theme.ERROR)


def _space_section(previews: Sequence[Preview]) -> str:
    size = sum(each.estimated_bytes for each in previews)
    free = min(each.free_bytes for each in previews)
    lines = [f"About {size_text(size)}, of {size_text(free)} free"]
    if working := max(each.working_bytes for each in previews):
        lines.append(f"Working files take {size_text(working)} more, until it ends")
    if size + working > free:
        return _section("There is not enough room", lines, theme.ERROR)
    return _section("Size", lines)


def _section(title: str, lines: Iterable[str], colour: QColor | None = None) -> str:
    items = "".join(f"<li>{html.escape(line)}</li>" for line in lines)
    if not items:
        return ""
    style = f"color:{colour.name()}" if colour else ""
    return f"<p style='{style}'><b>{title}</b></p><ul style='margin-left:-20px'>{items}</ul>"


def _abridge(lines: list[str]) -> list[str]:
    rest = len(lines) - _MOST_FILES_LISTED
    if rest <= 1:
        return lines
    return [*lines[: _MOST_FILES_LISTED - 1], f"… {rest:,} more …", lines[-1]]
