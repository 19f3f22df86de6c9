"""Changing a sample's features. Members and JSON values that do not change keep their bytes."""

import json
from pathlib import Path

from curator.containers.webdataset.keys import described_file, mac_name, split_name, with_key
from curator.containers.webdataset.members import Member, changed_member, new_member
from curator.errors import CannotHold
from curator.messages.image import format_of
from curator.messages.record import Feature, Kind
from curator.messages.values import as_text
from curator.messages.webdataset import fields, json_edits, json_values
from curator.messages.webdataset.json_values import Json
from curator.messages.webdataset.parsing import INTEGER, Habits, JsonPlace, ParsedSample, feature_name
from curator.text_patches.json_text import Node
from curator.text_patches.text_patch import TextPatch


class SamplePatch:
    """Changes to one sample, gathered and then written at once."""

    def __init__(self, sample: ParsedSample, habits: Habits) -> None:
        self._sample = sample
        self._habits = habits
        self._key = sample.key
        self._contents: dict[str, bytes | None] = {}
        """New data by field. None removes the member."""
        self._documents = dict(sample.documents)

    def set(self, name: str, feature: Feature | None) -> None:
        """Give a feature other values, or remove it."""
        sample = self._sample
        members = sample.member_places.get(name, [])
        place = sample.json_places.get(name)
        if feature is not None and feature.steps is not None:
            raise CannotHold("it has no lists of steps")
        if name == fields.KEY:
            self._key = key_from(feature)
        elif feature and members and not fields.listed_name(members[0]):
            self._set_member(members[0], feature)
        else:
            self._contents |= dict.fromkeys(members)
            contents = {} if feature is None else self._new_members(name, feature)
            self._contents |= contents
            if feature is not None and not contents:
                self._set_json(place or self._new_place(name), feature)
            elif place is not None:
                self._documents[place.field] = json_edits.without(self._documents[place.field], place.path)

    def rename(self, old: str, new: str) -> None:
        """Give a feature another name. Within one JSON object, its values keep their shape."""
        place = self._sample.json_places.get(old)
        folder = old.removesuffix(place.path[-1]) if place and place.path else None
        if place and folder is not None and new.startswith(folder) and self._sample.features[old]:
            document = self._documents[place.field]
            key = new.removeprefix(folder)
            self._documents[place.field] = json_edits.with_key_renamed(document, place.path, key)
        else:
            self.set(old, None)
            self.set(new, self._sample.features[old])

    def result(self) -> bytes:
        """Return the new payload."""
        sample = self._sample
        contents = self._contents | self._json_contents()
        changes = {
            member.name: self._new_entry(field, member, contents[field])
            for field, member in sample.by_field.items()
            if field in contents
        }
        entries = [self._entry(member, changes) for member in sample.members]
        for field, data in contents.items():
            if field not in sample.by_field and data is not None:
                entries.append(new_member(f"{sample.key}.{field}", data))
        payload = b"".join(entries)
        return payload if self._key == sample.key else with_key(payload, self._key)

    # Whole members

    def _set_member(self, field: str, feature: Feature) -> None:
        if len(feature) == 1 and feature.kind is Kind.BYTES:
            self._contents[field] = feature.values[0]
        elif len(feature) == 1 and feature.kind is Kind.INT and fields.holds_integer(field):
            old = self._sample.by_field[field].data(self._sample.payload)
            number = INTEGER.fullmatch(old)
            start, end = number.span(1) if number else (0, len(old))
            self._contents[field] = old[:start] + b"%d" % feature.values[0] + old[end:]
        else:
            content = "one whole number" if fields.holds_integer(field) else "one bytes value"
            raise CannotHold(f"the member “{field}” holds {content}")

    def _new_members(self, name: str, feature: Feature) -> dict[str, bytes]:
        """Return the members that hold a feature, by field. There are none if it belongs in the JSON."""
        is_in_json = name in self._sample.json_places
        is_one = len(feature) == 1 and not is_in_json
        is_known = name in self._habits.member_fields
        if (
            is_one
            and feature.kind is Kind.INT
            and (name == "cls" or (is_known and fields.holds_integer(name)))
        ):
            return {name: b"%d" % feature.values[0]}
        if feature.kind is not Kind.BYTES:
            return {}
        values: list[bytes] = feature.values.tolist()
        if is_one and name == fields.IMAGE and (extension := self._extension_for(values[0])):
            return {extension: values[0]}
        if is_one and (is_known or fields.is_usual_field(name)):
            return {name: values[0]}
        if all(_is_text(value, is_in_json) for value in values):
            return {}
        return {fields.item_field(name, index, value): value for index, value in enumerate(values)}

    def _extension_for(self, image: bytes) -> str | None:
        """Spell a picture's extension as the dataset does, since readers ask for it by name."""
        name = format_of(image)
        return name if name in self._habits.member_fields else fields.extension_for(image)

    def _new_entry(self, field: str, member: Member, data: bytes | None) -> tuple[str, bytes] | None:
        """Return a member's new name and data. A picture in another format gets another extension."""
        if data is None:
            return None
        is_image = self._sample.member_places.get(fields.IMAGE) == [field] != [fields.IMAGE]
        if is_image and format_of(data) not in (None, format_of(member.data(self._sample.payload))):
            return f"{self._sample.key}.{self._extension_for(data)}", data
        return member.name, data

    def _entry(self, member: Member, changes: dict[str, tuple[str, bytes] | None]) -> bytes:
        """Return one member as it is to be. A Mac's `._` file follows the file that it describes."""
        payload = self._sample.payload
        described = described_file(member)
        if (described or member.name) not in changes:
            return payload[member.start : member.end]
        change = changes[described or member.name]
        if change is None:
            return b""
        name, data = change
        if described:
            return changed_member(payload, member, mac_name(name), member.data(payload))
        return changed_member(payload, member, name, data)

    # JSON

    def _set_json(self, place: JsonPlace, feature: Feature) -> None:
        field, path, _ = place
        if field in self._sample.by_field and field not in self._documents:
            raise CannotHold(f"the member “{field}” is not sound JSON")
        example = self._habits.examples.get(field)
        values = json_values.to_values(feature)
        self._documents[field] = json_edits.with_values(self._documents.get(field), path, values, example)

    def _new_place(self, name: str) -> JsonPlace:
        """Find the place of a feature that the sample lacks: the innermost object that its name leads to."""
        known = next((place for place in self._habits.kinds if feature_name(place) == name), None)
        if known is not None:
            return known
        field, slash, rest = name.partition("/")
        is_in_other = bool(slash) and fields.holds_json(field) and field in self._documents
        if not is_in_other or (field == fields.MAIN_JSON and isinstance(self._documents[field], dict)):
            field = fields.MAIN_JSON
            rest = name
            if not isinstance(self._documents.get(field, {}), dict):
                raise CannotHold("its JSON is no object, so it has no place for another key")
        value = json_values.merged(self._documents.get(field), self._habits.examples.get(field))
        keys = rest.split("/")
        depth = 0
        while depth < len(keys) - 1 and _as_object(_as_object(value).get(keys[depth])):
            value = _as_object(value)[keys[depth]]
            depth += 1
        return JsonPlace(field, (*keys[:depth], "/".join(keys[depth:])))

    def _json_contents(self) -> dict[str, bytes]:
        sample = self._sample
        contents = {}
        for field, document in self._documents.items():
            if field not in sample.documents:
                contents[field] = json.dumps(document).encode()
            elif document is not sample.documents[field]:
                member = sample.by_field[field]
                patch = TextPatch(Path(member.name), member.data(sample.payload))
                old = sample.documents[field]
                Node.of(patch).change(old, json_edits.without_emptied(old, document))
                contents[field] = patch.result()
        return contents


def key_from(feature: Feature | None) -> str:
    """Return the key that a feature holds. Raises `CannotHold` unless readers would see that key."""
    is_text = feature is not None and feature.kind is Kind.BYTES and len(feature) == 1
    key = feature.values[0].decode(errors="surrogateescape") if feature and is_text else ""
    if split_name(f"{key}.x") != (key, "x") or "\0" in key:
        raise CannotHold("a key is one name, with no dot in its last part")
    return key


def _is_text(value: bytes, is_in_json: bool) -> bool:
    """Text that is in the JSON already stays there, even with control characters."""
    if not is_in_json:
        return as_text(value) is not None
    try:
        value.decode(errors="surrogatepass")
    except UnicodeDecodeError:
        return False
    return True


def _as_object(value: Json) -> dict[str, Json]:
    """Return an object, or the first of a list of them. Anything else gives an empty one."""
    first = value[0] if json_values.holds_objects(value) else value
    return first if isinstance(first, dict) else {}
