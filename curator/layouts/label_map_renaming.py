"""Giving classes other names in a label map, with every other byte left as it is."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from google.protobuf.text_encoding import CEscape

from curator.errors import CuratorError
from curator.layouts.label_maps import LabelMap, parse_label_map
from curator.text import decode_text

_SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    lambda name: json.dumps(name)[1:-1],
    lambda name: re.sub(r"['\"\\]", r"\\\g<0>", name),
    lambda name: CEscape(name.encode(), as_utf8=False),
)
"""How the dialects write a name."""


def renamed_label_map(
    path: Path, data: bytes, names: Mapping[int, str], former: Mapping[int, Collection[str]] | None
) -> bytes:
    """Return a label map's bytes with each class under its name in `names`.

    `former` holds the names that each id has had, and only those are replaced. With None, any name is.
    """
    stored = parse_label_map(path, decode_text(data))
    first_id = min(names, default=0) if stored.is_list else 0
    for key in stored.names:
        id_ = key + first_id
        held = [name for name in (stored.display_names.get(key), stored.names[key]) if name]
        if id_ not in names or names[id_] in held:
            continue
        outdated = [name for name in held if former is None or name in former.get(id_, ())]
        if outdated:
            data = _rename(path, data, key, outdated[0], names[id_])
    return data


def _rename(path: Path, data: bytes, key: int, old: str, new: str) -> bytes:
    """Replace one name. Each place where it is written is tried, until the file reads as it should."""
    for part in ("names", "display_names"):
        before = parse_label_map(path, decode_text(data))
        if getattr(before, part).get(key) == old:
            changes: dict[str, Any] = {part: {**getattr(before, part), key: new}}
            wanted = replace(before, **changes)
            found = next((each for each in _replacements(data, old, new) if _reads_as(each, wanted)), None)
            if found is None:
                raise CuratorError(f"Curator cannot rename “{old}” to “{new}” in it. Change it there too.")
            data = found
    return data


def _replacements(data: bytes, old: str, new: str) -> Iterator[bytes]:
    decoded = decode_text(data)
    text = decoded.exact_text
    for written in dict.fromkeys(spell(old) for spell in _SPELLINGS):
        for match in re.finditer(rf"(?<!\w){re.escape(written)}(?!\w)", text):
            for spelling in dict.fromkeys(spell(new) for spell in _SPELLINGS):
                with suppress(UnicodeEncodeError):
                    changed = (text[: match.start()] + spelling + text[match.end() :]).encode(decoded.codec)
                    yield data.replace(text.encode(decoded.codec), changed, 1)


def _reads_as(data: bytes, wanted: LabelMap) -> bool:
    try:
        return parse_label_map(wanted.path, decode_text(data)) == wanted
    except CuratorError:
        return False
