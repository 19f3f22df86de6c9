"""A filter as the user writes it, turned into SQL that names only aliases and harmless functions.

DuckDB ignores the case of names, and can neither interrupt nor bound the memory of one function call. So
names are resolved here, and subqueries and functions that make values grow are not part of the language.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from curator.dataset.columns.tables import record_columns
from curator.document.query.clauses import CLOSERS, OPENERS, Group, build_tree, expanded_size
from curator.document.query.scopes import Scopes, shape_scopes
from curator.document.quoting import quote_name
from curator.errors import CuratorError

MAX_CHARACTERS = 100_000
STATES = ("edited", "dropped", "reviewed", "has_note")
_MAX_DEPTH = 50
_MAX_EXPANDED_SIZE = 50_000
_MAX_BACKTRACKING_WILDCARDS = 2
_SKIPPED = r"\s+|--[^\n]*"
_TEXT = r"'(?:[^']|'')*+'"
_QUOTED_NAME = r'"(?:[^"]|"")*+"'
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_WORD = r"[^\W\d]\w*"
_SYMBOL = r"<=|>=|<>|!=|==|::|//|."
_OPERATORS = {"<=", ">=", "<>", "!=", "==", "::", "//", *"<>=+-*/%(),]"}
KEYWORDS = (
    *("and", "or", "not", "in", "is", "null", "true", "false", "like", "ilike", "between"),
    *("case", "when", "then", "else", "end", "distinct", "as"),
)
_UNFINISHED = {*_OPERATORS, *KEYWORDS} - {")", "]", "null", "true", "false", "end"}
_TYPES = ("integer", "int", "bigint", "double", "float", "text", "varchar", "boolean")
_LIST_FUNCTIONS = ("list_contains", "list_min", "list_max", "list_sum", "list_avg", "list_unique")
_NAN_FUNCTIONS = ("isnan", "isfinite", "isinf")
SPLIT_COLUMN = "split"
"""A feature of that very name comes first."""
RECORD = "record"
FEATURE = "feature"
TAG = "has_tag"
FINDING = "finding"
_SET_FUNCTIONS = (TAG, FINDING)
FUNCTIONS = (
    *("abs", "round", "floor", "ceil", "sqrt", "ln", "log", "exp", "pow", "sign", "least", "greatest"),
    *("coalesce", "nullif", "cast", "try_cast", "hash", "random", "len", "length", "lower", "upper", "trim"),
    *("contains", "starts_with", "ends_with", "substring", "left", "right", "split_part"),
    *("regexp_matches", "regexp_extract", "count", *_LIST_FUNCTIONS, *_NAN_FUNCTIONS, *_SET_FUNCTIONS),
)


class Term(NamedTuple):
    """Something that a condition names."""

    scope: str
    """`RECORD`, `FEATURE`, `TAG`, `FINDING`, or what precedes the dot in a name such as `box.width`."""
    name: str
    form: Literal["value", "nan", "list", "count", "len", "null"] = "value"
    """A value, with NaN as null or kept; the whole list; its length; that of a list or else a text;
    or a value of which it only matters whether there is one."""

    def __str__(self) -> str:
        if self.scope == FEATURE:
            return quote_name(self.name)
        if self.scope in (RECORD, TAG, FINDING):
            return self.name
        return f"{self.scope}.{self.name}"


@dataclass(frozen=True)
class Condition:
    """A parsed filter."""

    tree: Group | None
    """None if the filter is empty."""
    terms: dict[str, Term]
    """By alias."""


@dataclass(frozen=True)
class Vocabulary:
    """Everything that a filter may name."""

    features: Collection[str]
    scopes: Scopes = field(default_factory=shape_scopes)

    def names(self) -> list[str]:
        """List every column and feature, as a filter spells it. The many of single points come last."""
        dotted = [f"{prefix}.{name}" for prefix, scope in self.scopes.items() for name in scope.names]
        of_shapes = [name for name in dotted if name.count(".") == 1]
        of_points = [name for name in dotted if name.count(".") > 1]
        return [
            *record_columns(),
            SPLIT_COLUMN,
            *STATES,
            *of_shapes,
            *map(quote_name, self.features),
            *of_points,
        ]

    def resolve(self, name: str) -> Term:
        """Find what a name means. Where a column and a feature share it, quotes choose the feature."""
        of_records = (*record_columns(), *STATES)
        is_quoted = len(name) > 1 and name[0] == name[-1] == '"'
        bare = name[1:-1].replace('""', '"') if is_quoted else name
        if bare in self.features and (is_quoted or bare not in of_records):
            return Term(FEATURE, bare)
        column = bare if is_quoted else re.sub(r"\s", "", bare.lower())
        if column in (*of_records, SPLIT_COLUMN):
            return Term(RECORD, column)
        prefix, _, suffix = column.partition(".")
        if prefix in self.scopes and self.scopes[prefix].has(suffix):
            return Term(prefix, suffix)
        raise CuratorError(f"There is no column or feature “{bare}”. {self._hint(bare.lower())}")

    def _hint(self, unknown: str) -> str:
        spellings = {each.strip('"').lower(): each for each in reversed(self.names())}
        similar = difflib.get_close_matches(unknown, spellings, 1, 0.75)
        containing = [each for each in reversed(spellings) if unknown in re.split(r"[/.]", each)]
        if guesses := similar or containing:
            return f"Did you mean {spellings[guesses[0]]}?"
        return "Text goes in single quotes, as in 'cat'."


def parse(text: str, vocabulary: Vocabulary) -> Condition:
    """Parse a filter, or raise `CuratorError` with what is wrong with it."""
    if len(text) > MAX_CHARACTERS:
        raise CuratorError(f"The filter is longer than the limit of {MAX_CHARACTERS:,} characters.")
    if "\0" in text or text != text.encode(errors="replace").decode():
        raise CuratorError("The filter holds something that is not text.")
    return _Parser(_split_into_tokens(text, vocabulary.scopes), vocabulary).run()


def _split_into_tokens(text: str, prefixes: Iterable[str]) -> list[str]:
    """Split a filter. Only a scope's name takes a dot after it, so that `and .5` stays two tokens."""
    dotted_names = [rf"{re.escape(prefix)}\s*\.\s*\w*(?:\.\w+)?" for prefix in prefixes]
    token = "|".join([_TEXT, _QUOTED_NAME, _NUMBER, *dotted_names, _WORD, _SYMBOL])
    matches = re.finditer(f"{_SKIPPED}|(?P<token>{token})", text, re.IGNORECASE | re.DOTALL)
    return [match["token"] for match in matches if match["token"]]


class _Parser:
    """Checks a filter token by token, and puts an alias in place of each name."""

    def __init__(self, tokens: list[str], vocabulary: Vocabulary) -> None:
        self._tokens = tokens
        self._vocabulary = vocabulary
        self._aliases: dict[Term, str] = {}
        self._at = 0
        self._depth = 0

    def run(self) -> Condition:
        pieces = []
        while self._at < len(self._tokens):
            pieces.append(self._translate_token())
            self._at += 1
        if self._depth or self._peek(-1).lower() in _UNFINISHED:
            raise CuratorError("The filter is not complete.")
        if not pieces:
            return Condition(None, {})
        tree = build_tree(pieces)
        if expanded_size(tree) > _MAX_EXPANDED_SIZE:
            raise CuratorError(
                "The filter cannot be applied, since it would need too much memory. "
                "Shorten it, or put fewer of “case”, “in” and “between” inside one another."
            )
        return Condition(tree, {alias: term for term, alias in self._aliases.items()})

    def _peek(self, step: int) -> str:
        """Return the token so many places from the current one, or ""."""
        return self._tokens[self._at + step] if 0 <= self._at + step < len(self._tokens) else ""

    def _translate_token(self) -> str:
        """Return the SQL for the current token, which may use up some that follow."""
        token = self._peek(0)
        before = self._peek(-1).lower()
        word = token.lower()
        if word in OPENERS:
            self._depth += 1
        elif word in CLOSERS:
            self._depth -= 1
        if self._depth > _MAX_DEPTH:
            raise CuratorError(f"The filter is nested deeper than the limit of {_MAX_DEPTH}.")
        if self._depth < 0:
            raise CuratorError(f"The filter does not make sense at “{token}”.")
        if token == "," and not self._depth:
            raise CuratorError("Join conditions with “and” or “or”, not with commas.")
        if token in ("'", '"'):
            raise CuratorError(f"A quotation mark ({token}) is not closed.")
        if word in ("like", "ilike"):
            return self._translate_like(word)
        if word in ("select", "from") and before != "distinct":
            raise CuratorError("A filter is only the condition, such as label = 1, and has no subqueries.")
        if re.match(r"'|\.?[0-9]", token):
            return token
        if token in _OPERATORS or word in (*KEYWORDS, "from"):
            return word
        if before in ("as", "::"):
            return _require_known(word, _TYPES, "type")
        has_index = self._peek(3 if self._peek(1) == "-" else 2) == "]"
        if token == "[" and has_index and re.match(r'["\w]', before) and before not in _TYPES:
            return token
        if not re.match(r'["\w]', token):
            hint = {"&": " Write “and”.", "|": " Write “or”.", "!": " Write “not”.", "[": " Write in (1, 2)."}
            raise CuratorError(f"A filter cannot hold “{token}”.{hint.get(token, '')}")
        return self._translate_call(word) if self._peek(1) == "(" else self._translate_name(token)

    def _translate_call(self, function: str) -> str:
        argument = self._peek(2)
        is_simple = self._peek(3) == ")"
        _require_known(function, FUNCTIONS, "function")
        if function in _SET_FUNCTIONS:
            if not (is_simple and len(argument) > 1 and argument[0] == "'"):
                raise CuratorError(f"{function} takes one name in single quotes, as in {function}('name').")
            term = Term(function, argument[1:-1].replace("''", "'"))
        elif function in ("len", "length", "count") and is_simple and re.match(r'"|[^\W\d]', argument):
            term = self._vocabulary.resolve(argument)._replace(form="count" if function == "count" else "len")
        elif function == "count":
            raise CuratorError('count takes one feature, as in count("image/object/bbox/xmin").')
        else:
            return function
        self._at += 3
        return self._alias(term)

    def _translate_name(self, token: str) -> str:
        term = self._vocabulary.resolve(token)
        function = self._peek(-2).lower() if self._peek(-1) == "(" else ""
        if self._peek(1) == "[" or function in _LIST_FUNCTIONS:
            return self._alias(term._replace(form="list"))
        test = [self._peek(step).lower() for step in (1, 2, 3)]
        if test[:2] == ["is", "null"] or test == ["is", "not", "null"]:
            return self._alias(term._replace(form="null"))
        return self._alias(term._replace(form="nan") if function in _NAN_FUNCTIONS else term)

    def _translate_like(self, word: str) -> str:
        """Turn a pattern with many wildcards into a regular expression, which takes linear time.

        DuckDB's own `like` backtracks over every %, without end.
        """
        pattern = self._peek(1)
        if len(pattern) < 2 or pattern[0] != "'" or self._peek(2).startswith("'"):
            raise CuratorError(f"{word} takes a pattern in single quotes, as in {word} '%cat%'.")
        if pattern.count("%") <= _MAX_BACKTRACKING_WILDCARDS:
            return word
        self._at += 1
        parts = ({"%": ".*", "_": "."}.get(c, f"\\x{{{ord(c):x}}}") for c in pattern[1:-1].replace("''", "'"))
        flags = "si" if word == "ilike" else "s"
        return f"similar to '(?{flags}){''.join(parts)}'"

    def _alias(self, term: Term) -> str:
        return self._aliases.setdefault(term, f"term_{len(self._aliases)}_")


def _require_known(word: str, known: Collection[str], what: str) -> str:
    if word not in known:
        hint = "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(word, known, 1))
        raise CuratorError(f"Filters have no {what} “{word}”.{hint}")
    return word
