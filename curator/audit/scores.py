"""Every record's doubts as a table, for `curator check --scores`."""

from __future__ import annotations

import csv
import math
from pathlib import Path

import numpy as np

from curator.arrays import Array, Floats
from curator.document.query import Query
from curator.embeddings.opinions import opinions_of
from curator.errors import explaining
from curator.predictions.columns import record_doubts
from curator.predictions.pairing import pair_records
from curator.predictions.predictions import predictions_of

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_scores(path: Path, query: Query) -> None:
    """Write a row for every record, in order. A cell is empty where no model has a say."""
    doubts, suggestions = label_doubts(query)
    rows = zip(doubts.tolist(), suggestions, box_doubts(query).tolist(), strict=True)
    with explaining(f"write {path}"), path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["record", "label_doubt", "suggested_label", "box_doubt"])
        for number, (doubt, suggested, box_doubt) in enumerate(rows):
            writer.writerow([number, _number_cell(doubt), _label_cell(suggested), _number_cell(box_doubt)])


def label_doubts(query: Query) -> tuple[Floats, Array]:
    """Return the worst doubt of each record's label or its boxes' classes, and the class suggested there."""
    columns = query.current()
    worst = np.full(len(columns), np.nan)
    suggestions = np.full(len(columns), None, object)
    for opinions in opinions_of(query.snapshot):
        doubts = opinions.doubts(columns)
        np.fmax.at(worst, doubts.records, doubts.scores)
        is_worst = doubts.scores == worst[doubts.records]
        keys = np.array([class_.key for class_ in doubts.classes], object)
        suggestions[doubts.records[is_worst]] = keys[doubts.suggested[is_worst]]
    return worst, suggestions


def box_doubts(query: Query) -> Floats:
    """Return each record's worst doubt about a box, even if that is too slight for a finding."""
    predictions = predictions_of(query.snapshot)
    worst = np.full(len(query.current()), np.nan)
    if predictions:
        pairing = pair_records(predictions, query.current(), query.snapshot)
        worst[pairing.records] = record_doubts(pairing, query.snapshot)[pairing.records]
    return worst


def _number_cell(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.7g}"


def _label_cell(label: object) -> object:
    """Keep a spreadsheet from taking a name for a formula."""
    return f"'{label}" if isinstance(label, str) and label.startswith(_FORMULA_STARTS) else label
