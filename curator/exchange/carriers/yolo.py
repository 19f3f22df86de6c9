"""Carrying YOLO's label files whole, and the other keys of its data.yaml."""

import re
from pathlib import Path
from typing import Any

from curator.exchange.carriers.carrier import Carrier, Originals, WrittenSplits
from curator.exchange.entries import MATCHED_BY_NAME
from curator.exchange.lines import split_lines
from curator.exchange.losses import Losses
from curator.text import decode_text

_PLACES = re.compile(r"path|download|train|val|valid|validation|test|names|nc", re.IGNORECASE)
"""The keys that an export states afresh. `download` would fetch the old set."""
_OF_SKELETON = {"flip_idx", "kpt_names", "kpt_edges", "kpt_flip_idx"}
_READ = {"kpt_shape", "task", *_OF_SKELETON}


def _other_keys(originals: Originals) -> dict[str, Any]:
    """Read what the set's data.yaml says beside its folders and classes."""
    import yaml

    keys: dict[str, Any] = {}
    for path in originals.source.survey.digests:
        if path.suffix.lower() in (".yaml", ".yml"):
            text = decode_text(originals.read(path)).text.expandtabs(2).replace("\xa0", " ")
            try:
                data = yaml.safe_load(text)
            except (yaml.YAMLError, ValueError):
                data = yaml.load(text, yaml.BaseLoader)  # It has tags, and the reader took it as plain text.
            keys = (data if isinstance(data, dict) else {}) | keys
    return {
        key: value
        for key, value in keys.items()
        if not _PLACES.fullmatch(str(key)) and value != f"images/{key}"
    }


def _carry(out: Path, splits: WrittenSplits, originals: Originals, losses: Losses) -> None:
    import yaml

    for split, images in splits.items():
        for image in images:
            if image.entry.file:  # For a photo that had none, the writer's own file is right.
                text = decode_text(originals.read(image.entry.file)).text
                (out / "labels" / (split or "train") / f"{image.stem}.txt").write_bytes(_plain_lines(text))
    path = out / "data.yaml"
    plain = yaml.safe_load(path.read_bytes())
    skeleton = {key: value for key, value in plain.items() if key in _OF_SKELETON}  # It may be the user's.
    description = plain | _other_keys(originals) | skeleton
    path.write_bytes(yaml.safe_dump(description, sort_keys=False, allow_unicode=True).encode())


def _plain_lines(text: str) -> bytes:
    """Keep every number's digits, in the only spelling that Ultralytics reads."""
    lines = (" ".join(word.replace(",", ".") for word in line.words) for line in split_lines(text))
    return "".join(f"{line}\n" for line in lines).encode()


def _find_obstacle(originals: Originals) -> str | None:
    source = originals.source
    if MATCHED_BY_NAME in source.survey.remarks:
        return "its files number the classes in different ways"
    has_points = any(each.keypoints for entry in source.found.entries for each in entry.instances)
    if has_points and "kpt_shape" not in _other_keys(originals):
        return "its landmarks are not in Ultralytics' form"
    return None


def _list_unread(originals: Originals) -> list[str]:
    return [str(key) for key in _other_keys(originals) if key not in _READ]


CARRIER = Carrier("yolo", _carry, _list_unread, ("Numbers after the box", "A flip_idx"), _find_obstacle)
