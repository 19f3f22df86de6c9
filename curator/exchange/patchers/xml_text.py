"""XML as text: where each element lies, and new elements in the style of their neighbours."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape, unescape

from curator.text_patches.text_patch import TextPatch

_MARKUP = re.compile(
    r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|<![^>]*>"
    r"""|<(?P<closes>/?)(?P<tag>[^\s/>]+)(?:"[^"]*"|'[^']*'|[^>"'])*>""",
    re.DOTALL,
)


@dataclass(frozen=True)
class NewElement:
    """An element that is to be written."""

    tag: str
    content: str | Sequence[NewElement] = ""
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass(eq=False)
class Element:
    """One element in a file of well-formed XML."""

    patch: TextPatch
    written_tag: str
    start: int
    inner_start: int
    inner_end: int
    end: int
    children: list[Element] = field(default_factory=list)

    @classmethod
    def of(cls, patch: TextPatch) -> Element:
        """Return a file's root."""
        document = cls(patch, "", 0, 0, 0, 0)
        unclosed = [document]
        for match in _MARKUP.finditer(patch.text):
            if match["closes"]:
                closed = unclosed.pop()
                closed.inner_end, closed.end = match.span()
            elif match["tag"]:
                element = cls(patch, match["tag"], match.start(), match.end(), match.end(), match.end())
                unclosed[-1].children.append(element)
                if not match[0].endswith("/>"):
                    unclosed.append(element)
        return document.children[0]

    @property
    def tag(self) -> str:
        """Its name in lower case, without a namespace."""
        return self.written_tag.rpartition(":")[2].lower()

    @property
    def text(self) -> str:
        return self.patch.text[self.inner_start : self.inner_end].strip()

    @property
    def value(self) -> str:
        """Its text, with the characters that entities stand for."""
        return unescape(self.text)

    def find_all(self, tag: str) -> list[Element]:
        return [child for child in self.children if child.tag == tag]

    def find(self, tag: str) -> Element | None:
        return next(iter(self.find_all(tag)), None)

    def attribute(self, name: str) -> str:
        match = self._find_attribute(name)
        return unescape(match[2]) if match else ""

    def _find_attribute(self, name: str) -> re.Match[str] | None:
        pattern = re.compile(rf"""\s+{name}\s*=\s*(["'])(.*?)\1""")
        return pattern.search(self.patch.text, self.start, self.inner_start)

    # Changing it

    def set_text(self, text: str) -> None:
        """Put a text in the place of its own, between the same white space."""
        escaped = escape(text, quote=False)
        if self.inner_start == self.end:
            self.patch.replace(self.end - 2, self.end, f">{escaped}</{self.written_tag}>")
            return
        start = self.patch.text.index(self.text, self.inner_start)
        self.patch.replace(start, start + len(self.text), escaped)

    def set_attributes(self, values: Mapping[str, str | None]) -> None:
        """Set attributes, or remove those that are given as None."""
        opening = self.patch.text[self.start : self.inner_start]
        for name, value in values.items():
            match = self._find_attribute(name)
            if match and value is None:
                self.patch.replace(*match.span(), "")
            elif match and value is not None:
                self.patch.replace(*match.span(2), escape(value))
            elif value is not None:
                self.patch.insert(self.start + len(opening.rstrip("/> \t\r\n")), f' {name}="{escape(value)}"')

    def remove(self) -> None:
        """Take it out, with the white space before it."""
        self.patch.replace(self.start - len(self._space_before), self.end, "")

    def add_after(self, new: NewElement, parent: Element, like: Element | None = None) -> None:
        """Write an element after this child of `parent`, with its parts in the order of those of `like`."""
        space = self._space_before
        step = space.removeprefix(parent._space_before).lstrip("\r\n")
        self.patch.insert(self.end, space + _spell(new, like, space, step if space.strip(" \t") else ""))

    @property
    def _space_before(self) -> str:
        """The white space before it, from the last line end on."""
        before = self.patch.text[: self.start]
        space = before[len(before.rstrip()) :]
        return space[max(space.rfind(self.patch.line_end), 0) :]


def _spell(new: NewElement, like: Element | None, space: str, step: str) -> str:
    tag = like.written_tag if like else new.tag
    opening = tag + "".join(f' {name}="{escape(value)}"' for name, value in new.attributes.items())
    if isinstance(new.content, str):
        return f"<{opening}>{escape(new.content, quote=False)}</{tag}>" if new.content else f"<{opening} />"
    order = [child.tag for child in like.children] if like else []
    children = sorted(
        new.content, key=lambda each: order.index(each.tag) if each.tag in order else len(order)
    )
    inner = space + step
    closing = space
    if like and like.children and not like.children[0]._space_before.strip(" \t"):  # It is on one line.
        inner = like.children[0]._space_before
        closing = inner
    parts = [inner + _spell(each, like.find(each.tag) if like else None, inner, step) for each in children]
    return f"<{opening}>{''.join(parts)}{closing}</{tag}>"
