"""The text of the export dialog's preview."""

import html
from collections import Counter
from collections.abc import Iterable, Sequence

from PySide6.QtGui import QColor

from curator.export.counts import Counts
from curator.export.dry_run import Preview
from curator.gui.state.remedies import explain
from curator.gui.widgets import theme
from curator.text import counted, size_text

_MOST_FILES_LISTED = 8
_MOST_CLASSES_LISTED = 200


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
            _counts_table([each.counts for each in previews if each.counts]),
        ]
    )


def refusal_html(reason: str) -> str:
    """Say why nothing can be exported."""
    return _section("This cannot be exported", [reason], theme.ERROR)


def failures_html(reasons: Sequence[str]) -> str:
    """Say why some jobs of a batch would fail."""
    title = f"{counted(len(reasons), 'job')} would fail, and the rest go on"
    return _section(title, reasons, theme.ERROR)


def _counts_table(counts: Sequence[Counts]) -> str:
    """Make a table with a row for each dataset and each class, and a column for each split."""
    splits = list(dict.fromkeys(split for each in counts for split in each.splits))
    datasets = []
    classes: dict[str, dict[str, Counter[str | None]]] = {}
    for each in counts:
        datasets += [(name, Counter(dict(zip(each.splits, row, strict=True)))) for name, row in each.datasets]
        for name, row in each.classes.items():
            by_split = classes.setdefault(each.class_unit, {}).setdefault(name, Counter())
            by_split.update(dict(zip(each.splits, row, strict=True)))
    rows = _count_rows("Records", datasets, splits)
    for unit, by_name in classes.items():
        rows += _count_rows(unit, list(by_name.items()), splits)
    return f"<table width='100%' cellspacing='0' cellpadding='2'>{''.join(rows)}</table>" if counts else ""


def _count_rows(
    title: str, counts: Sequence[tuple[str, Counter[str | None]]], splits: Sequence[str | None]
) -> list[str]:
    named = [split for split in splits if split is not None]
    background = theme.colour(theme.Role.Midlight).name()
    rows = [_table_row(title, [*named, "All"], f"font-weight:600; background-color:{background}")]
    for name, by_split in counts[:_MOST_CLASSES_LISTED]:
        numbers = [*(by_split[split] for split in named), by_split.total()]
        rows.append(_table_row(name, [f"{number:,}" for number in numbers]))
    if len(counts) > _MOST_CLASSES_LISTED:
        rows.append(_table_row(f"… {len(counts) - _MOST_CLASSES_LISTED:,} more", []))
    return rows


def _table_row(title: str, cells: Sequence[str], style: str = "") -> str:
    numbers = "".join(f"<td align='right' style='{style}'>{html.escape(cell)}</td>" for cell in cells)
    return f"<tr><td style='{style}'>{html.escape(title)}</td>{numbers}</tr>"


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
