"""The rows of the outline, in groups: classes, labels, splits, tags and sources."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any

from PySide6.QtGui import QIcon

from curator.charts import class_column
from curator.containers import Source
from curator.dataset.splits import SplitCount
from curator.document import REVIEWED, Document
from curator.document.quoting import quote_value
from curator.gui.panels.short_names import short_names
from curator.gui.state import classes
from curator.gui.state.session import Session
from curator.gui.state.view_state import ChosenClass
from curator.gui.widgets import theme
from curator.layouts import Label

ClassCounts = Mapping[str, Mapping[Any, int]]
"""How often each value occurs, by column."""
_ID = re.compile(r"-?[0-9]{1,19}")


class ClassOrder(Enum):
    """How classes are sorted. The values are shown."""

    ID = "By Id"
    NAME = "By Name"
    COMMONEST = "Commonest First"
    RAREST = "Rarest First"


@dataclass(frozen=True, eq=False)
class OutlineEntry:
    """One row of the outline."""

    title: str
    condition: str = ""
    """What a click filters by. A group's heading has none."""
    icon: QIcon | None = None
    count: int | None = None
    tip: str | None = None
    digit: int | None = None
    """The key that sets the class."""
    class_: ChosenClass | None = None
    file_name: str = ""
    """A source's whole name, where the title is shortened."""


class EntryList:
    """Entries that are few enough to make at once."""

    def __init__(self, entries: list[OutlineEntry]) -> None:
        self._entries = entries
        self.largest_count = max((entry.count or 0 for entry in entries), default=0)

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, position: int) -> OutlineEntry:
        return self._entries[position]

    def arrange(self, search: str, order: ClassOrder) -> None:
        """Keep the entries whose title or file name holds `search`, which is in lower case."""
        self._entries = [
            each for each in self._entries if search in f"{each.title} {each.file_name}".casefold()
        ]

    def position_of(self, condition: str) -> int | None:
        """Return where the entry with this condition is."""
        conditions = [entry.condition for entry in self._entries]
        return conditions.index(condition) if condition in conditions else None


class ClassEntries:
    """The classes in a column: the known ones, then any others that the records hold.

    A face set has hundreds of thousands, so an entry is made only when it is shown.
    """

    def __init__(self, column: str, known: Mapping[Label, str], counts: Mapping[Any, int] | None) -> None:
        self._column = column
        self._known = known
        self._counts = counts
        self._digits = {class_: digit for digit, class_ in classes.digit_keys(known).items()}
        holds_names = column == "box.name"
        self._class_of_name = {name: class_ for class_, name in known.items()} if holds_names else {}
        known_values = self._class_of_name if holds_names else known
        self._all: list[Any] = list(known_values)
        if counts is not None and known_values.keys() != counts.keys():
            # A class without an id lasts only as long as a record holds it.
            gone = {each for each in known_values.keys() - counts if not isinstance(self._class(each), int)}
            self._all = list(itertools.filterfalse(gone.__contains__, known_values))
            self._all += itertools.filterfalse(known_values.__contains__, counts)
        self._values = self._all
        self._arrangement = "", ClassOrder.ID
        self.largest_count = max(counts.values()) if counts else 0

    def lists(self, column: str, known: Mapping[Label, str], counts: Mapping[Any, int] | None) -> bool:
        """Tell whether these are the very objects that the entries were made from."""
        return column == self._column and known is self._known and counts is self._counts

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, position: int) -> OutlineEntry:
        value = self._values[position]
        class_ = self._class(value)
        name = self._name(value)
        return OutlineEntry(
            title=name,
            condition=f"{self._column} = {quote_value(value)}",
            icon=theme.class_swatch(class_),
            count=None if self._counts is None else self._counts.get(value, 0),
            tip=classes.with_id(class_, name),
            digit=self._digits.get(class_),
            class_=ChosenClass(class_, is_label=self._column == "label"),
        )

    def arrange(self, search: str, order: ClassOrder) -> None:
        """Sort the classes, and keep those with `search`, in lower case, in their name or as their id."""
        if (search, order) == self._arrangement:
            return
        self._arrangement = search, order
        self._values = self._matching(search) if search else list(self._all)
        if order is ClassOrder.NAME:
            self._values.sort(key=self._folded_names.__getitem__)
        elif order is not ClassOrder.ID:
            counts = Counter(self._counts)
            self._values.sort(key=counts.__getitem__, reverse=order is ClassOrder.COMMONEST)

    def _matching(self, search: str) -> list[Any]:
        id_ = int(search) if _ID.fullmatch(search) else None
        with_id = self._known.get(id_) if id_ is not None and self._class_of_name else id_
        return [value for value, name in self._folded_names.items() if search in name or value == with_id]

    @cached_property
    def _folded_names(self) -> dict[Any, str]:
        known = {} if self._class_of_name else self._known
        return {value: (known.get(value) or str(value)).casefold() for value in self._all}

    def position_of(self, condition: str) -> int | None:
        """Return where the entry with this condition is."""
        start = f"{self._column} = "
        if not condition.startswith(start):
            return None
        quoted = condition.removeprefix(start)
        value = int(quoted) if _ID.fullmatch(quoted) else quoted[1:-1].replace("''", "'")
        return self._values.index(value) if quote_value(value) == quoted and value in self._values else None

    def _class(self, value: Any) -> Any:
        return self._class_of_name.get(value, value)

    def _name(self, value: Any) -> str:
        return self._known.get(self._class(value), str(value))


Entries = EntryList | ClassEntries


def entry_groups(
    session: Session, counts: ClassCounts, splits: list[SplitCount], earlier: Mapping[str, Entries]
) -> dict[str, Entries]:
    """Return the open dataset's entries, under each group's heading. Unchanged classes stay as `earlier`."""

    def class_entries(heading: str, column: str, known: Mapping[Label, str]) -> Entries:
        old = earlier.get(heading)
        is_unchanged = isinstance(old, ClassEntries) and old.lists(column, known, counts.get(column))
        return earlier[heading] if is_unchanged else ClassEntries(column, known, counts.get(column))

    column = class_column(session.layout)
    box_classes = classes.box_classes(session) if session.layout.has_box_classes else {}
    return {
        "Classes": class_entries("Classes", column, box_classes),
        "Labels": class_entries("Labels", "label", classes.labels(session)),
        "Splits": EntryList(_split_entries(splits)),
        "Tags": EntryList(_tag_entries(session)),
        "Sources": EntryList(_source_entries(session)),
    }


def _split_entries(splits: list[SplitCount]) -> list[OutlineEntry]:
    """List the splits. One that is only the name of the open file says nothing new."""
    if len(splits) == 1 and splits[0].is_guessed:
        return []
    return [
        OutlineEntry(
            title=f"{split.name} (guessed)" if split.is_guessed else split.name,
            condition=f"split = {quote_value(split.name)}",
            icon=theme.icon("table"),
            count=split.size,
            tip="Going by the names of files and folders" if split.is_guessed else None,
        )
        for split in splits
    ]


def _tag_entries(session: Session) -> list[OutlineEntry]:
    """List the states that some record is in, then the user's tags."""
    states = [
        ("edited", "editor", len(session.snapshot.changed)),
        ("dropped", "drop", len(session.snapshot.dropped)),
        (REVIEWED, "reviewed", len(session.document.marks.get(REVIEWED, ()))),
        ("has_note", "note", len(session.document.notes)),
    ]
    entries = [OutlineEntry(name, name, theme.icon(icon), count) for name, icon, count in states if count]
    for tag, records in sorted(session.document.tags.items()):
        entries.append(OutlineEntry(tag, f"has_tag({quote_value(tag)})", theme.icon("tag"), len(records)))
    return entries


def _source_entries(session: Session) -> list[OutlineEntry]:
    document = session.document
    sources = document.dataset.sources
    titles = short_names([source.path.name for source in sources])
    return [
        OutlineEntry(
            title=document.dataset.name if document.imported else title,
            condition=f"source = {quote_value(source.path.name)}",
            icon=theme.icon("folder"),
            count=_record_count(document, source),
            tip=str(source.path),
            file_name=source.path.name,
        )
        for source, title in zip(sources, titles, strict=True)
    ]


def _record_count(document: Document, source: Source) -> int | None:
    """Count a source's records, if they are known. Added ones belong to the last source."""
    if not source.indexed:
        return None
    added = document.snapshot.added_count if source is document.dataset.sources[-1] else 0
    return len(source) + added
