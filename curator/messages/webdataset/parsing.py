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
        self.features = {fields.KEY: Feature.of_bytes([self.key.encode(errors="surrogateescape")])}
        self.member_places: dict[str, list[str]] = {}
        """The fields of each feature that is made of whole members."""
        self.json_places: dict[str, JsonPlace] = {}
        self._habits = habits
        self._read_members()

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
            found = self._parse_json(name, member) if fields.holds_json(name) else None
            if found is not None:
                values[name] = found
            else:
                shown = fields.IMAGE if name == image else fields.listed_name(name) or name
                self.member_places.setdefault(shown, []).append(name)
        for shown, names in self.member_places.items():
            self.features[shown] = self._member_feature(names)
        for name, found in values.items():
            for path, items in found.items():
                self._add_json(JsonPlace(name, path, isinstance(self.documents[name], list)), items)

    def _parse_json(self, name: str, member: Member) -> dict[KeyPath, list[Json]] | None:
        if member.size > MAX_JSON_BYTES:
            return None
        try:
            document = json.loads(member.data(self.payload))
            found = values_by_path(document)
        except (ValueError, RecursionError):
            return None
        self.documents[name] = document
        return found

    def _member_feature(self, names: list[str]) -> Feature:
        contents = [self.by_field[name].data(self.payload) for name in names]
        number = INTEGER.fullmatch(contents[0]) if fields.holds_integer(names[0]) else None
        return Feature.of_ints([int(number[1])]) if number and len(names) == 1 else Feature.of_bytes(contents)

    def _add_json(self, place: JsonPlace, values: list[Json]) -> None:
        kinds = self._habits.kinds
        is_blank = not values or values == [None]
        # An empty list of objects stands for an empty list of each of their keys.
        inner = self._habits.inner_places.get(place) if is_blank else None
        for each in inner or [place]:
            name = feature_name(each)
            while name in self.features:
                name = f"{each.field}/{name}"
            self.features[name] = to_feature(values, kinds.get(each, Kind.NONE))
            self.json_places[name] = each


def feature_name(place: JsonPlace) -> str:
    """Name a feature by its keys. The field comes first unless it is the main JSON object."""
    is_main = place.field == fields.MAIN_JSON and place.path and not place.is_in_list
    return "/".join(place.path if is_main else (place.field, *place.path))
