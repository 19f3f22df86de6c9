"""A condition as a tree, to see how large DuckDB will make it and what its numbers are compared with."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum

import numpy as np

OPENERS = ("(", "[", "case")
CLOSERS = (")", "]", "end")
_SEPARATORS = ("and", "or", "when", "then", "else")
_FRACTION = re.compile(r"(\d+\.\d*|\.\d+)(e[-+]?\d+)?|\d+e[-+]?\d+", re.IGNORECASE | re.ASCII)
_CONSTANT = re.compile(r"'|\.?\d|[-,]$")
_REPEATING_FUNCTIONS = {"nullif": 2, "split_part": 2}
"""DuckDB defines these as macros, which use an argument so many times."""
_LONGEST_LIST_COMPARED = 6
"""A longer list of constants after `in` becomes a join, and not one comparison for each."""
_GIVING_DOUBLES = ("double", "sqrt", "ln", "log", "exp", "pow", "random", "list_sum", "list_avg")
_DECIMAL_DIGITS = 19
_FLOAT32 = np.finfo(np.float32)


class Precision(IntEnum):
    """Of the numbers in a clause. When two meet, the greater wins."""

    UNKNOWN = 0
    EXACT = 1
    FLOAT = 2
    DOUBLE = 3


@dataclass
class Clause:
    """What stands between two of `and`, `or`, `when`, `then` and `else`."""

    opener: str
    parts: list[str | Group] = field(default_factory=list)


@dataclass
class Group:
    """What stands in brackets, or between `case` and `end`."""

    clauses: list[Clause]
    closer: str = ""


def build_tree(pieces: Sequence[str]) -> Group:
    """Arrange pieces, whose brackets are balanced, as a tree."""
    return _build_group("(", iter([*pieces, ")"]))


def _build_group(opener: str, pieces: Iterator[str]) -> Group:
    group = Group([Clause(opener)])
    in_between = False
    for piece in pieces:
        if piece in CLOSERS:
            group.closer = piece
            break
        if piece in OPENERS:
            group.clauses[-1].parts.append(_build_group(piece, pieces))
        elif piece in _SEPARATORS and not in_between:
            group.clauses.append(Clause(piece))
        else:
            group.clauses[-1].parts.append(piece)
        if piece in ("between", "and"):
            in_between = piece == "between"
    return group


def expanded_size(group: Group) -> int:
    """Estimate the parts that DuckDB makes of a group.

    It copies the operand of `case`, `in` and `between` for each comparison, so nesting them multiplies the
    size. That memory is not under its limit.
    """
    sizes = [_clause_size(clause) for clause in group.clauses]
    if group.clauses[0].opener == "case":
        sizes[0] *= sum(clause.opener == "when" for clause in group.clauses)
    return sum(sizes)


def _clause_size(clause: Clause) -> int:
    size = 0
    before: str | Group = ""
    for part in clause.parts:
        if part == "between":
            size *= 2
        elif isinstance(part, str):
            size += part != ","
        elif before == "in":
            size = _list_size(size, part)
        elif isinstance(before, str):
            size += expanded_size(part) * _REPEATING_FUNCTIONS.get(before, 1)
        else:
            size += expanded_size(part)
        before = part
    return size


def _list_size(operand: int, items: Group) -> int:
    parts = [part for clause in items.clauses for part in clause.parts]
    count = parts.count(",") + 1
    if all(isinstance(part, str) and _CONSTANT.match(part) for part in parts):
        return operand * min(count, _LONGEST_LIST_COMPARED)
    return operand * count + expanded_size(items)


def as_sql(group: Group, precisions: Mapping[str, Precision], outer: Precision = Precision.UNKNOWN) -> str:
    """Spell a group, giving each fraction the precision of the terms beside it, however it was written."""
    words = []
    for clause in group.clauses:
        precision = _precision(clause, precisions) or outer
        words.append(clause.opener)
        for part in clause.parts:
            if isinstance(part, Group):
                words.append(as_sql(part, precisions, precision))
            elif _FRACTION.fullmatch(part):
                words.append(_spell_number(part, precision))
            else:
                words.append(part)
    return " ".join([*words, group.closer])


def _precision(clause: Clause, precisions: Mapping[str, Precision]) -> Precision:
    found = Precision.UNKNOWN
    for part in clause.parts:
        if isinstance(part, Group):
            results = [inner for inner in part.clauses if inner.opener not in ("case", "when")]
            found = max(found, *(_precision(inner, precisions) for inner in results), Precision.UNKNOWN)
        elif part == "float":
            found = Precision.FLOAT
        elif part in _GIVING_DOUBLES:
            found = Precision.DOUBLE
        else:
            found = max(found, precisions.get(part, Precision.UNKNOWN))
    return found


def _spell_number(text: str, precision: Precision) -> str:
    """Spell a fraction with a precision.

    Left to DuckDB, 1e-3 is a double, and 0.001 a decimal that it may round to the wrong float.
    """
    value = float(text)
    if value == 0:
        return "0.0"
    if precision is Precision.FLOAT and float(_FLOAT32.smallest_subnormal) <= value <= float(_FLOAT32.max):
        return f"cast('{text}' as float)"
    if precision <= Precision.EXACT and 10.0**-_DECIMAL_DIGITS < value < 10.0**_DECIMAL_DIGITS:
        whole, _, fraction = f"{Decimal(text):f}".partition(".")
        fraction = fraction.rstrip("0") or "0"
        if len(fraction) < _DECIMAL_DIGITS:
            return f"{whole}.{fraction}"
    return f"cast('{text}' as double)"
