"""A filter as the user writes it, turned into SQL that names only aliases and harmless functions.

DuckDB ignores the case of names, and can neither interrupt nor bound the memory of one function call. So
names are resolved here, and subqueries and functions that make values grow are not part of the language.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from curator.dataset.columns.tables import BOX_COLUMNS, RECORD_COLUMNS
from curator.document.query.clauses import Group, expanded_size, grouped
from curator.document.quoting import quote_name
from curator.errors import CuratorError

MAX_CHARACTERS = 100_000
STATES = ("edited", "dropped", "reviewed")
_MAX_DEPTH = 50
_MAX_EXPANDED_SIZE = 50_000
_MAX_BACKTRACKING_WILDCARDS = 2
_TOKEN = re.compile(
    r"""\s+|--[^\n]*|(?P<token>'(?:[^']|'')*+'|"(?:[^"]|"")*+"|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?
    |box\s*\.\s*\w*|[^\W\d]\w*|<=|>=|<>|!=|==|::|//|.)""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_OPERATORS = {"<=", ">=", "<>", "!=", "==", "::", "//", *"<>=+-*/%(),]"}
KEYWORDS = (
    *("and", "or", "not", "in", "is", "null", "true", "false", "like", "ilike", "between"),
    *("case", "when", "then", "else", "end", "distinct", "as"),
)
_UNFINISHED = {*_OPERATORS, *KEYWORDS} - {")", "]", "null", "true", "false", "end"}
_TYPES = ("integer", "int", "bigint", "double", "float", "text", "varchar", "boolean")
_LIST_FUNCTIONS = ("list_contains", "list_min", "list_max", "list_sum", "list_avg", "list_unique")
_NAN_FUNCTIONS = ("isnan", "isfinite", "isinf")
_SET_FUNCTIONS = ("has_tag", "finding")
FUNCTIONS = (
    *("abs", "round", "floor", "ceil", "sqrt", "ln", "log", "exp", "pow", "sign", "least", "greatest"),
    *("coalesce", "nullif", "cast", "try_cast", "hash", "random", "len", "length", "lower", "upper", "trim"),
    *("contains", "starts_with", "ends_with", "substring", "left", "right", "split_part"),
    *("regexp_matches", "regexp_extract", "count", *_LIST_FUNCTIONS, *_NAN_FUNCTIONS, *_SET_FUNCTIONS),
)


class Term(NamedTuple):
    """Something that a condition names."""

    scope: Literal["record", "box", "feature", "has_tag", "finding"]
    name: str
    form: Literal["value", "nan", "list", "count", "len", "null"] = "value"
    """A value, with NaN as null or kept; the whole list; its length; that of a list or else a text;
    or a value of which it only matters whether there is one."""

    def __str__(self) -> str:
        return {"box": f"box.{self.name}", "feature": quote_name(self.name)}.get(self.scope, self.name)


@dataclass(frozen=True)
class Condition:
    tree: Group | None
    """None if the filter is empty."""
    terms: dict[str, Term]
    """By alias."""


def all_names(features: Iterable[str]) -> list[str]:
    return [*RECORD_COLUMNS, *STATES, *(f"box.{name}" for name in BOX_COLUMNS), *map(quote_name, features)]


def resolve(name: str, features: Collection[str]) -> Term:
    """A bare name is a column before it is a feature, and a quoted one the other way round."""
    is_quoted = len(name) > 1 and name[0] == name[-1] == '"'
    bare = name[1:-1].replace('""', '"') if is_quoted else name
    if bare in features and (is_quoted or bare not in (*RECORD_COLUMNS, *STATES)):
        return Term("feature", bare)
    column = bare if is_quoted else re.sub(r"\s", "", bare.lower())
    if column in (*RECORD_COLUMNS, *STATES):
        return Term("record", column)
    if column.startswith("box.") and column[4:] in BOX_COLUMNS:
        return Term("box", column[4:])
    known = {each.strip('"').lower(): each for each in reversed(all_names(features))}
    within = [each for each in known if bare.lower() in re.split(r"[/.]", each)]
    close = difflib.get_close_matches(bare.lower(), known, 1, 0.75) or within[::-1]
    hint = f" Did you mean {known[close[0]]}?" if close else " Text goes in single quotes, as in 'cat'."
    raise CuratorError(f"There is no column or feature “{bare}”.{hint}")


def parse(text: str, features: Collection[str]) -> Condition:
    if len(text) > MAX_CHARACTERS:
        raise CuratorError(f"The filter is longer than the limit of {MAX_CHARACTERS:,} characters.")
    if "\0" in text or text != text.encode(errors="replace").decode():
        raise CuratorError("The filter holds something that is not text.")
    return _Parser([match["token"] for match in _TOKEN.finditer(text) if match["token"]], features).run()


class _Parser:
    def __init__(self, tokens: list[str], features: Collection[str]) -> None:
        self._tokens = tokens
        self._features = features
        self._aliases: dict[Term, str] = {}
        self._at = self._depth = 0

    def run(self) -> Condition:
        pieces = []
        while self._at < len(self._tokens):
            pieces.append(self._next())
            self._at += 1
        if self._depth or self._near(-1).lower() in _UNFINISHED:
            raise CuratorError("The filter is not complete.")
        if not pieces:
            return Condition(None, {})
        tree = grouped(pieces)
        if expanded_size(tree) > _MAX_EXPANDED_SIZE:
            raise CuratorError(
                "The filter cannot be applied, since it would need too much memory. "
                "Shorten it, or put fewer of “case”, “in” and “between” inside one another."
            )
        return Condition(tree, {alias: term for term, alias in self._aliases.items()})

    def _near(self, step: int) -> str:
        return self._tokens[self._at + step] if 0 <= self._at + step < len(self._tokens) else ""

    def _next(self) -> str:
        token = self._near(0)
        before = self._near(-1).lower()
        word = token.lower()
        self._depth += (word in ("(", "[", "case")) - (word in (")", "]", "end"))
        if self._depth > _MAX_DEPTH:
            raise CuratorError(f"The filter is nested deeper than the limit of {_MAX_DEPTH}.")
        if self._depth < 0:
            raise CuratorError(f"The filter does not make sense at “{token}”.")
        if token == "," and not self._depth:
            raise CuratorError("Join conditions with “and” or “or”, not with commas.")
        if token in ("'", '"'):
            raise CuratorError(f"A quotation mark ({token}) is not closed.")
        if word in ("like", "ilike"):
            return self._like(word)
        if word in ("select", "from") and before != "distinct":
            raise CuratorError("A filter is only the condition, such as label = 1, and has no subqueries.")
        if re.match(r"'|\.?[0-9]", token):
            return token
        if token in _OPERATORS or word in (*KEYWORDS, "from"):
            return word
        if before in ("as", "::"):
            return _one_of(word, _TYPES, "type")
        has_index = self._near(3 if self._near(1) == "-" else 2) == "]"
        if token == "[" and has_index and re.match(r'["\w]', before) and before not in _TYPES:
            return token
        if not re.match(r'["\w]', token):
            hint = {"&": " Write “and”.", "|": " Write “or”.", "!": " Write “not”.", "[": " Write in (1, 2)."}
            raise CuratorError(f"A filter cannot hold “{token}”.{hint.get(token, '')}")
        return self._call(word) if self._near(1) == "(" else self._name(token)

    def _call(self, function: str) -> str:
        argument = self._near(2)
        is_simple = self._near(3) == ")"
        if _one_of(function, FUNCTIONS, "function") in _SET_FUNCTIONS:
            if not (is_simple and len(argument) > 1 and argument[0] == "'"):
                raise CuratorError(f"{function} takes one name in single quotes, as in {function}('name').")
            term = Term("has_tag" if function == "has_tag" else "finding", argument[1:-1].replace("''", "'"))
        elif function in ("len", "length", "count") and is_simple and re.match(r'"|[^\W\d]', argument):
            term = resolve(argument, self._features)._replace(form="count" if function == "count" else "len")
        elif function == "count":
            raise CuratorError('count takes one feature, as in count("image/object/bbox/xmin").')
        else:
            return function
        self._at += 3
        return self._alias(term)

    def _name(self, token: str) -> str:
        term = resolve(token, self._features)
        function = self._near(-2).lower() if self._near(-1) == "(" else ""
        if self._near(1) == "[" or function in _LIST_FUNCTIONS:
            return self._alias(term._replace(form="list"))
        test = [self._near(step).lower() for step in (1, 2, 3)]
        if test[:2] == ["is", "null"] or test == ["is", "not", "null"]:
            return self._alias(term._replace(form="null"))
        return self._alias(term._replace(form="nan") if function in _NAN_FUNCTIONS else term)

    def _like(self, word: str) -> str:
        """DuckDB backtracks over every %, without end. Its regular expressions take linear time."""
        pattern = self._near(1)
        if len(pattern) < 2 or pattern[0] != "'" or self._near(2).startswith("'"):
            raise CuratorError(f"{word} takes a pattern in single quotes, as in {word} '%cat%'.")
        if pattern.count("%") <= _MAX_BACKTRACKING_WILDCARDS:
            return word
        self._at += 1
        parts = ({"%": ".*", "_": "."}.get(c, f"\\x{{{ord(c):x}}}") for c in pattern[1:-1].replace("''", "'"))
        flags = "si" if word == "ilike" else "s"
        return f"similar to '(?{flags}){''.join(parts)}'"

    def _alias(self, term: Term) -> str:
        return self._aliases.setdefault(term, f"term_{len(self._aliases)}_")


def _one_of(word: str, known: Collection[str], what: str) -> str:
    if word not in known:
        hint = "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(word, known, 1))
        raise CuratorError(f"Filters have no {what} “{word}”.{hint}")
    return word
