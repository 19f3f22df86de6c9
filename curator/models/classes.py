"""Which of the dataset's classes each of a detector's classes is. Their ids seldom agree, so names decide."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from curator.document.query import Query
from curator.errors import CuratorError, Remedy, explaining
from curator.layouts.class_table import ClassTable
from curator.models.catalogue import Model
from curator.object_class import ObjectClass
from curator.text import first_few

_PLACEHOLDER = re.compile(r"LABEL_\d+|N/A")
"""What transformers calls a class that was given no name, and COCO's unused ids."""


@dataclass(frozen=True)
class ClassMatch:
    """The dataset's class for each id of the model's. An id that is not here has no counterpart."""

    classes: Mapping[int, ObjectClass]
    model_names: Mapping[int, str]
    guess: str = ""


def parse_renames(text: str) -> dict[str, str]:
    """Read pairs such as "person=face, motorcycle=motorbike"."""
    pairs = [[name.strip() for name in pair.split("=")] for pair in text.split(",") if pair.strip()]
    if not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise CuratorError(f"“{text}” is not a list of pairs such as motorcycle=motorbike, tv=monitor.")
    return {pair[0]: pair[1] for pair in pairs}


def match_classes(model: Model, query: Query, renames: Mapping[str, str]) -> ClassMatch:
    """Pair the classes by name. `renames` leads from the model's name to the dataset's name or id."""
    theirs = _model_names(model)
    named = {id_: name for id_, name in theirs.items() if not _PLACEHOLDER.fullmatch(name)}
    layout = query.snapshot.layout
    if layout.boxes and not layout.has_object_classes:
        guess = "The dataset's boxes have no classes, so boxes of all the model's classes were kept."
        return ClassMatch(dict.fromkeys(theirs, ObjectClass(None, None)), theirs, guess)
    ours = _dataset_classes(query)
    by_name = {_plain(each.name): each for each in reversed(ours) if each.name}
    chosen = _renamed(renames, theirs, ours)
    if chosen or (named and by_name):
        classes = {id_: by_name[_plain(name)] for id_, name in named.items() if _plain(name) in by_name}
        if not (classes or chosen):
            raise CuratorError(
                f"None of the classes of {model.name} ({first_few(list(named.values()))}) has the name of "
                f"one of the dataset's ({first_few(list(by_name))}). Say which is which.",
                remedy=Remedy.PAIR_CLASSES,
            )
        return ClassMatch(classes | chosen, theirs)
    by_id = {each.id: each for each in ours if each.name}
    classes = {id_: by_id.get(id_) or ObjectClass(id_, named.get(id_)) for id_ in theirs}
    nameless = "dataset" if named else "model"
    guess = (
        f"The {nameless} names no classes, so the model's ids were taken for the dataset's. That is a guess."
    )
    return ClassMatch(classes, theirs, guess if ours else "")


def _renamed(
    renames: Mapping[str, str], theirs: Mapping[int, str], ours: list[ObjectClass]
) -> dict[int, ObjectClass]:
    known = {str(each.id): each for each in reversed(ours)}
    known |= {_plain(each.name): each for each in reversed(ours) if each.name}
    chosen: dict[int, ObjectClass] = {}
    for old, new in renames.items():
        ids = [id_ for id_, name in theirs.items() if _plain(name) == _plain(old)]
        if not ids:
            raise CuratorError(f"The model has no class “{old}”. It has {first_few(list(theirs.values()))}.")
        if _plain(new) not in known:
            raise CuratorError(f"The dataset has no class “{new}”.")
        chosen |= dict.fromkeys(ids, known[_plain(new)])
    return chosen


def _model_names(model: Model) -> dict[int, str]:
    path = Path(model.folder, "config.json")
    with explaining(f"read {path}"):
        text = path.read_bytes()
    try:
        return {int(id_): str(name) for id_, name in json.loads(text)["id2label"].items()}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CuratorError(f"{model.name} is not an object detector: it lists no classes.") from error


def _dataset_classes(query: Query) -> list[ObjectClass]:
    """The label map's classes, and then those of the boxes."""
    table = ClassTable(query.snapshot.layout.objects.names)
    for row in query.current().boxes.group_by(["label", "name"], use_threads=False).aggregate([]).to_pylist():
        table.add(ObjectClass(row["label"], row["name"]))
    return [
        ObjectClass.of_label(key, table.names.get(key) if isinstance(key, int) else None)
        for key in table.titles()
    ]


def _plain(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())
