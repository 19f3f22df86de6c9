"""Changing the classes and the splits that Ultralytics' data.yaml and Darknet's .data files state."""

import json
import re
from collections.abc import Mapping
from typing import Any

from curator.errors import CannotHold
from curator.exchange.patchers.split_places import with_split
from curator.exchange.vocabulary import UNUSED_CLASS
from curator.text_patches.text_patch import TextPatch

_PLAIN = re.compile(r"[^\W\d][\w .\-/]*")
_NO_TEXT = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
"""Words that YAML reads as something else unless they are in quotes."""
_CLASS_COUNT = re.compile(r"^[ \t]*classes[ \t]*=[ \t]*(\d+)", re.MULTILINE)


def edit_class_count(patch: TextPatch, count: int) -> None:
    """Raise the number of classes that a .data file states."""
    match = _CLASS_COUNT.search(patch.text)
    if match and int(match[1]) < count:
        patch.replace(*match.span(1), str(count))


def add_split(patch: TextPatch, split: str, like: str | None) -> None:
    """State where a new split is, on a line like that of another. A place that is stated already stays."""
    model = _find_setting(patch, like or "")
    if model is None or not model["value"]:
        raise CannotHold(f"The split “{split}” cannot be added to {patch.path}. An export can start it.")
    place = with_split(model["value"], split)
    stated = _find_setting(patch, split)
    if stated is None:
        patch.insert(model.end(), f"{patch.line_end}{split}{model['sign']}{place}")
    elif stated["value"] in ("", "null", "~"):
        gap = " " if stated["rest"].startswith("#") else ""
        patch.replace(stated.start("sign"), stated.end("value"), model["sign"] + place + gap)


def _find_setting(patch: TextPatch, key: str) -> re.Match[str] | None:
    pattern = (
        rf"^{re.escape(key)}(?P<sign> *[:=][ \t]*)(?P<value>[^#\r\n]*?)(?P<rest>[ \t]*(#[^\r\n]*)?)(?=\r|$)"
    )
    return re.search(pattern, patch.text, re.MULTILINE)


def edit_names(patch: TextPatch, names: Mapping[int, str]) -> None:
    """Rename and add classes in a data.yaml. Ultralytics wants no gaps, so those get placeholders."""
    import yaml

    try:
        root: Any = yaml.compose(patch.text.replace("\t", " ").replace("\xa0", " "), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise CannotHold(f"The classes in {patch.path} cannot be changed: it is not plain YAML.") from error
    members = {str(key.value).lower(): value for key, value in root.value}
    listed = members.get("names")
    if isinstance(listed, yaml.MappingNode):
        nodes = {int(key.value): value for key, value in listed.value}
    elif isinstance(listed, yaml.SequenceNode):
        nodes = dict(enumerate(listed.value))
    else:
        nodes = {}
    for id_, node in nodes.items():
        if id_ in names:
            patch.replace(node.start_mark.index, node.end_mark.index, spell_name(names[id_], node.style))
    missing = [id_ for id_ in range(max(names) + 1) if id_ not in nodes]
    if nodes and missing:
        _add_names(patch, listed, {id_: names.get(id_, UNUSED_CLASS.format(id_)) for id_ in missing})
    count = members.get("nc")
    if count is not None and count.value.isdecimal() and int(count.value) <= max(names):
        patch.replace(count.start_mark.index, count.end_mark.index, str(max(names) + 1))


def _add_names(patch: TextPatch, listed: Any, names: Mapping[int, str]) -> None:
    """Add names after the last of a list or table, whether that is on one line or has a line for each."""
    is_table = isinstance(listed.value[-1], tuple)
    last = listed.value[-1][1] if is_table else listed.value[-1]
    start = last.start_mark.index
    position = last.end_mark.index
    if listed.flow_style:
        lead = ", "
    else:
        lead = patch.line_end + patch.margin_at(start) + ("" if is_table else "- ")
        position += len(re.split(r"[\r\n]", patch.text[position:], maxsplit=1)[0])  # Past any comment.
    for id_, name in names.items():
        key = f"{id_}: " if is_table else ""
        patch.insert(position, lead + key + spell_name(name, last.style))


def spell_name(name: str, quote: str | None = None) -> str:
    """Write a name as YAML, in the same quotes as its neighbour unless it needs others."""
    if quote == "'" and name.isprintable():
        return "'" + name.replace("'", "''") + "'"
    is_plain = _PLAIN.fullmatch(name) and name.lower() not in _NO_TEXT
    return name if is_plain and not quote else json.dumps(name, ensure_ascii=False)
