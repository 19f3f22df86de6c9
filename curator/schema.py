"""Frozen dataclasses to and from the plain values of TOML and JSON, checked against their annotations."""

import dataclasses
import difflib
import enum
import functools
import json
import logging
import tomllib
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import tomli_w

from curator.errors import CuratorError, explaining, naming
from curator.text import read_text

T = TypeVar("T")
_hints = functools.cache(get_type_hints)
_WORDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}


def to_plain(value: Any) -> Any:
    """Fields that hold their default are left out."""
    if dataclasses.is_dataclass(value):
        stored = [(field, getattr(value, field.name)) for field in dataclasses.fields(value) if field.compare]
        return {field.name: to_plain(item) for field, item in stored if item != _default(field)}
    if isinstance(value, Mapping):
        return {str(key): to_plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [to_plain(item) for item in value]
    return value.value if isinstance(value, enum.Enum) else value


def from_plain(kind: type[T], value: Any) -> T:
    built: T = _build(kind, value, "")
    return built


def parse_json(text: str, trim: Callable[[dict[str, Any]], dict[str, Any]] | None = None) -> Any:
    """Parse JSON, or refuse it.

    `trim` takes out of each object what is not wanted. Converting floats is half of the work, so it comes
    afterwards: `trim` sees them as bytes.
    """
    try:
        if trim is None:
            return json.loads(text)
        parsed = json.loads(text, parse_float=str.encode, object_hook=lambda each: _with_floats(trim(each)))
        return _list_with_floats([parsed])[0]
    except (ValueError, RecursionError) as error:
        raise CuratorError(f"this is not valid JSON: {error}.") from error


def _with_floats(fields: dict[str, Any]) -> dict[str, Any]:
    """Convert the floats that were left as bytes. The objects within have been converted already."""
    for key, value in fields.items():
        if type(value) is bytes:
            fields[key] = float(value)
        elif type(value) is list:
            _list_with_floats(value)
    return fields


def _list_with_floats(values: list[Any]) -> list[Any]:
    for position, value in enumerate(values):
        if type(value) is bytes:
            values[position] = float(value)
        elif type(value) is list:
            _list_with_floats(value)
    return values


def read_toml(path: Path, kind: type[T], version: int, validate: Callable[[T], None]) -> T:
    """A versioned TOML file as a dataclass. A file that states no version is taken as the first."""
    text = read_text(path, limit=16 << 20)
    with naming(path):
        try:
            table = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise CuratorError(f"this is not valid TOML: {error}.") from error
        if str(found := table.pop("version", 1)) != str(version):
            raise CuratorError(f"this has format version {found}, and this Curator reads version {version}.")
        value = from_plain(kind, table)
        validate(value)
    return value


def write_toml(path: Path, value: object, version: int) -> None:
    with explaining(f"write {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(tomli_w.dumps({"version": version, **to_plain(value)}), "utf-8", "replace")


def read_each(paths: Iterable[Path], read: Callable[[Path], T]) -> Iterator[T]:
    """A broken file is logged and skipped: one of the user's own must not stop every dataset from opening."""
    for path in paths:
        try:
            yield read(path)
        except CuratorError as error:
            logging.getLogger(__name__).warning("A file was skipped. %s", error)


def _default(field: dataclasses.Field[Any]) -> Any:
    return field.default if field.default_factory is dataclasses.MISSING else field.default_factory()


def _build(kind: Any, value: Any, where: str) -> Any:
    origin = get_origin(kind)
    arguments = get_args(kind)
    if origin in (Union, types.UnionType):
        errors = []
        for option in (option for option in arguments if option is not types.NoneType):
            try:
                return _build(option, value, where)
            except CuratorError as error:
                errors.append(error)
        raise errors[0]
    if origin is Literal or (isinstance(kind, type) and issubclass(kind, enum.Enum)):
        choices = arguments or [member.value for member in kind]
        value = value.lower() if isinstance(value, str) and value not in choices else value
        _require(value in choices, where, f"one of {', '.join(map(str, choices))}", value)
        return value if origin is Literal else kind(value)
    if origin is tuple:
        _require(isinstance(value, list), where, "a list", value)
        return tuple(_build(arguments[0], item, where) for item in value)
    if origin is Mapping:
        _require(isinstance(value, dict), where, "a table", value)
        key_kind, item_kind = arguments
        return {_key(key_kind, key, where): _build(item_kind, item, where) for key, item in value.items()}
    if dataclasses.is_dataclass(kind):
        return _build_dataclass(kind, value, where)
    _require(type(value) is kind or (kind is float and type(value) is int), where, _WORDS[kind], value)
    return kind(value)


def _build_dataclass(kind: Any, table: Any, where: str) -> Any:
    _require(isinstance(table, dict), where, "a table", table)
    fields = {field.name: field for field in dataclasses.fields(kind) if field.compare}
    prefix = f"{where}." if where else ""
    if unknown := table.keys() - fields.keys():
        name = min(unknown)
        hint = "".join(f" Did you mean “{close}”?" for close in difflib.get_close_matches(name, fields, 1))
        raise CuratorError(f"“{prefix}{name}” is not a setting.{hint}")
    for name, field in fields.items():
        if name not in table and _default(field) is dataclasses.MISSING:
            raise CuratorError(f"“{prefix}{name}” is missing.")
    return kind(**{name: _build(_hints(kind)[name], item, prefix + name) for name, item in table.items()})


def _key(kind: type, key: str, where: str) -> Any:
    try:
        return kind(key)
    except ValueError:
        raise CuratorError(f"the keys of “{where}” must be whole numbers, not “{key}”.") from None


def _require(holds: bool, where: str, wanted: str, value: Any) -> None:
    if not holds:
        raise CuratorError(f"“{where}” must be {wanted}, not {value!r:.60}.")
