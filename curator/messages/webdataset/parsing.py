"""A sample's members as features, with the place that each one comes from."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from curator.containers.webdataset.keys import name_in_sample
from curator.containers.webdataset.members import Member, members_of
from curator.errors import Malformed
from curator.messages.record import Feature, Kind
from curator.messages.webdataset import fields
from curator.messages.webdataset.json_values import Json, KeyPath, to_feature, values_by_path

MAX_JSON_BYTES = 64 << 20
INTEGER = re.compile(rb"\s*([+-]?\d{1,18})\s*")

PlainFeature = tuple[list[Json], Kind]
"""A feature's values as JSON and members hold them, and the kind that it usually has."""
PlainRecord = dict[str, PlainFeature]


class JsonPlace(NamedTuple):
    """Where in a sample's JSON a feature is."""

    field: str
    path: KeyPath
    is_in_list: bool = False
    """Whether the whole JSON is a list."""


@dataclass(frozen=True)
class Habits:
    """What some samples of a dataset show, and one sample's JSON may not: the shape of an empty list."""

    examples: Mapping[str, Json] = field(default_factory=dict)
    """For each JSON field, one value with every key that was seen."""
    kinds: Mapping[JsonPlace, Kind] = field(default_factory=dict)
    member_fields: frozenset[str] = frozenset()

    @cached_property
    def known(self) -> Mapping[tuple[str, KeyPath, bool], tuple[JsonPlace, str, Kind]]:
        """Each place that was seen, with its feature's name and kind."""
        return {place: (place, feature_name(place), kind) for place, kind in self.kinds.items()}

    @cached_property
    def inner_places(self) -> Mapping[JsonPlace, list[JsonPlace]]:
        """The features within each object, or list of objects."""
        inner: dict[JsonPlace, list[JsonPlace]] = {}
        for place in self.kinds:
            for depth in range(len(place.path)):
                inner.setdefault(place._replace(path=place.path[:depth]), []).append(place)
        return inner


class ParsedSample:
    """One payload, taken apart. Nothing but JSON and decimal numbers is interpreted."""

    def __init__(self, payload: bytes, habits: Habits) -> None:
        """Raises `Malformed` unless the payload is one sample."""
        self.payload = payload
        self.members = members_of(payload)
        self.by_field: dict[str, Member] = {}
        self.key = self._sort_members()
        self.documents: dict[str, Json] = {}
        """The value of each field that is sound JSON."""
        self.plain: PlainRecord = {fields.KEY: ([self.key.encode(errors="surrogateescape")], Kind.BYTES)}
        self.member_places: dict[str, list[str]] = {}
        """The fields of each feature that is made of whole members."""
        self.json_places: dict[str, JsonPlace] = {}
        self._habits = habits
        self._read_members()

    @cached_property
    def features(self) -> dict[str, Feature]:
        return {name: to_feature(values, usual) for name, (values, usual) in self.plain.items()}

    def _sort_members(self) -> str:
        keys = set()
        for member in self.members:
            if name := name_in_sample(member):
                keys.add(name.key)
                if self.by_field.setdefault(name.field, member) is not member:
                    raise Malformed(f"the sample “{name.key}” has two members for “{name.field}”")
        if len(keys) != 1:
            raise Malformed("this is not one WebDataset sample")
        return keys.pop()

    def _read_members(self) -> None:
        image = fields.image_field(self.by_field)
        values: dict[str, dict[KeyPath, list[Json]]] = {}
        for name, member in self.by_field.items():
            try:
                found = self._parse_json(name, member) if fields.holds_json(name) else None
            except ValueError:
                self.member_places[name + fields.UNPARSED] = [name]
                continue
            if found is not None:
                values[name] = found
            else:
                shown = fields.IMAGE if name == image else fields.listed_name(name) or name
                self.member_places.setdefault(shown, []).append(name)
        for shown, names in self.member_places.items():
            self.plain[shown] = self._member_feature(names)
        for name, found in values.items():
            self._add_json(name, found)

    def _parse_json(self, name: str, member: Member) -> dict[KeyPath, list[Json]] | None:
        """Return None past a limit. Raises `ValueError` if the member is not JSON."""
        if member.size > MAX_JSON_BYTES:
            return None
        try:
            document = json.loads(member.data(self.payload))
            found = values_by_path(document)
        except RecursionError:
            return None
        self.documents[name] = document
        return found

    def _member_feature(self, names: list[str]) -> PlainFeature:
        contents = [self.by_field[name].data(self.payload) for name in names]
        number = INTEGER.fullmatch(contents[0]) if fields.holds_integer(names[0]) else None
        return ([int(number[1])], Kind.INT) if number and len(names) == 1 else (contents, Kind.BYTES)

    def _add_json(self, field: str, found: dict[KeyPath, list[Json]]) -> None:
        habits = self._habits
        is_list = isinstance(self.documents[field], list)
        for path, values in found.items():
            if values and values != [None]:
                known = habits.known.get((field, path, is_list))
                self._add(values, *(known or _unknown(JsonPlace(field, path, is_list))))
                continue
            # An empty list of objects stands for an empty list of each of their keys.
            place = JsonPlace(field, path, is_list)
            for each in habits.inner_places.get(place) or [place]:
                self._add([], *(habits.known.get(each) or _unknown(each)))

    def _add(self, values: list[Json], place: JsonPlace, name: str, usual: Kind) -> None:
        while name in self.plain:
            name = f"{place.field}/{name}"
        self.plain[name] = values, usual
        self.json_places[name] = place


def _unknown(place: JsonPlace) -> tuple[JsonPlace, str, Kind]:
    return place, feature_name(place), Kind.NONE


def feature_name(place: JsonPlace) -> str:
    """Name a feature by its keys. The field comes first unless it is the main JSON object."""
    is_main = place.field == fields.MAIN_JSON and place.path and not place.is_in_list
    return "/".join(place.path if is_main else (place.field, *place.path))
