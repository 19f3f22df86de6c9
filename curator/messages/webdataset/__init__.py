"""A WebDataset sample as a record: a feature for each member, and for each value in its JSON."""

import hashlib
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from curator.containers.webdataset.members import new_member
from curator.errors import CannotHold, Malformed
from curator.messages.message import Message, WireLayout
from curator.messages.record import Changes, Feature, Kind, Record, changed
from curator.messages.webdataset import fields
from curator.messages.webdataset.json_values import Json, merged
from curator.messages.webdataset.parsing import Habits, JsonPlace, ParsedSample, PlainRecord
from curator.messages.webdataset.patching import SamplePatch, key_from

_NEW_HABITS = Habits({fields.MAIN_JSON: {"objects": {"bbox_xyxy": [[0.0] * 4]}}})
"""The shape of the JSON in the built-in layout."""
_SEED = "seed"
"""The field of a member that holds a new sample's place, until it has members of its own."""
_KEY_DIGITS = 16
_COMMON_NAMES = {fields.KEY: "webdataset/key", "file_name": "image/filename"}
_OWN_NAMES = {common: own for own, common in _COMMON_NAMES.items()}


class WebDatasetSample(Message):
    """The members of a tar file that share a key. Pickles and other binary members stay bytes."""

    name = "webdataset_sample"
    title = "WebDataset sample"
    has_free_features = True
    has_one_number_type = True
    wire_layout = WireLayout.TAR_MEMBERS
    key_feature = fields.KEY
    label_feature = "cls"

    def __init__(self, habits: Habits = _NEW_HABITS) -> None:
        self.habits = habits

    @property
    def cache_key(self) -> Hashable:
        return self.name, tuple((tuple(place), kind.value) for place, kind in self.habits.kinds.items())

    def fitted_to(self, payloads: Sequence[bytes]) -> "WebDatasetSample":
        examples: dict[str, Json] = {}
        kinds: dict[JsonPlace, Kind] = {}
        member_fields: set[str] = set()
        for payload in payloads:
            with suppress(Malformed):
                sample = ParsedSample(payload, Habits())
                member_fields.update(sample.by_field.keys() - sample.documents.keys())
                for field, document in sample.documents.items():
                    examples[field] = merged(examples.get(field), document)
                for name, place in sample.json_places.items():
                    kinds[place] = _wider(kinds.get(place, Kind.NONE), sample.features[name].kind)
        return WebDatasetSample(
            Habits(merged(examples, _NEW_HABITS.examples), kinds, frozenset(member_fields))
        )

    def own_name(self, common_name: str) -> str:
        return _OWN_NAMES.get(common_name, common_name)

    def can_hold(self, name: str, feature: Feature) -> bool:
        return feature.steps is None

    def common_name(self, name: str) -> str:
        return _COMMON_NAMES.get(name, name)

    def is_unparsed(self, name: str) -> bool:
        return name.endswith(fields.UNPARSED)

    def fits(self, payload: bytes) -> bool:
        try:
            self.decode(payload)
        except Malformed:
            return False
        return True

    def decode(self, payload: bytes) -> Record:
        return ParsedSample(payload, self.habits).features

    def encode(self, record: Record) -> bytes:
        """A record without a key gets a digest of its content, which is unique across shards."""
        key = record.get(fields.KEY) or Feature.of_bytes([_digest(record)])
        with _explaining(fields.KEY):
            seed = new_member(f"{key_from(key)}.{_SEED}", b"")
        return self.patch(seed, {_SEED: None, **record, fields.KEY: key})

    def patch(self, payload: bytes, changes: Changes) -> bytes:
        sample = ParsedSample(payload, self.habits)
        before = sample.features
        changes = {name: feature for name, feature in changes.items() if feature != before.get(name)}
        if not changes:
            return payload
        patch = SamplePatch(sample, self.habits)
        for name, feature in changes.items():
            with _explaining(name):
                patch.set(name, feature)
        if all(self.is_unparsed(name) and name in before and new for name, new in changes.items()):
            return patch.result()  # Mended text gives other features.
        return self._verified(patch.result(), changed(before, changes))

    def rename(self, payload: bytes, old: str, new: str) -> bytes:
        sample = ParsedSample(payload, self.habits)
        before = sample.features
        if old not in before or old == new:
            return payload
        patch = SamplePatch(sample, self.habits)
        with _explaining(new):
            if new in before:
                raise CannotHold("another feature has that name")
            patch.rename(old, new)
        return self._verified(patch.result(), changed(before, {old: None, new: before[old]}))

    def _verified(self, payload: bytes, wanted: Record) -> bytes:
        """Return a new payload, if it reads back as wanted. JSON cannot hold every mix of names."""
        try:
            found = self.decode(payload)
        except Malformed as error:
            raise CannotHold(f"A WebDataset sample cannot be changed so: {error}.") from error
        for name in {**wanted, **found}:
            if not _has_same_values(wanted.get(name), found.get(name)):
                with _explaining(name):
                    raise CannotHold("it would not read back the same")
        return payload


def plain_record(message: Message, payload: bytes) -> PlainRecord:
    """Decode a sample as far as plain values, for a scan that makes columns of them."""
    assert isinstance(message, WebDatasetSample)
    return ParsedSample(payload, message.habits).plain


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except CannotHold as error:
        raise CannotHold(f"A WebDataset sample cannot hold “{name}” like this: {error}.") from error


def _wider(usual: Kind, seen: Kind) -> Kind:
    return seen if usual is Kind.NONE or (usual, seen) == (Kind.INT, Kind.FLOAT) else usual


def _has_same_values(wanted: Feature | None, found: Feature | None) -> bool:
    """Compare as JSON does, to which 1 is 1.0 and an empty list has no type."""
    if not wanted:
        return not found
    if not found:  # Nulls alone read as no values.
        return found is not None and bool(
            np.isnan(wanted.values).all() if wanted.is_numeric else not any(wanted.values)
        )
    if not (wanted.is_numeric and found.is_numeric):
        return wanted == found
    values = found.values.astype(wanted.values.dtype) if wanted.kind is Kind.FLOAT else found.values
    return np.array_equal(wanted.values, values, equal_nan=True)


def _digest(record: Record) -> str:
    digest = hashlib.sha256()
    for feature in record.values():
        for part in [feature.values.tobytes()] if feature.is_numeric else feature.values:
            digest.update(part)
    return digest.hexdigest()[:_KEY_DIGITS]
