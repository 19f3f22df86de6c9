"""A picture with its word, as a database for text recognition keeps them under separate keys."""

from collections.abc import Hashable

from curator.containers.words import payloads
from curator.containers.words.pairing import NUMBERED_KEY
from curator.errors import CuratorError, Malformed
from curator.messages.message import Message
from curator.messages.opaque import PAYLOAD
from curator.messages.record import Changes, Feature, Kind, Record, changed

ENTRY = "entry"
_FEATURE_NAMES = {payloads.PICTURE: PAYLOAD, payloads.ENTRY: ENTRY}
_PREFIXES = {name: prefix for prefix, name in _FEATURE_NAMES.items()}


class WordImage(Message):
    """An image file with a feature for each entry of its number, named by the prefix of the entry's key."""

    name = "image"
    title = "Image file with its word"
    layout_name = "word-image"
    bookkeeping_feature = ENTRY

    @property
    def family(self) -> Hashable:
        return self.name, self.title

    def fits(self, payload: bytes) -> bool:
        try:
            return bool(payloads.split(payload))
        except Malformed:
            return False

    def decode(self, payload: bytes) -> Record:
        values = payloads.split(payload)
        return {_FEATURE_NAMES.get(name, name.decode()): Feature.of_bytes([values[name]]) for name in values}

    def encode(self, record: Record) -> bytes:
        if PAYLOAD not in record:
            raise CuratorError(f"“{PAYLOAD}” holds the picture, so it cannot be removed.")
        values = {}
        for name, feature in record.items():
            prefix = _PREFIXES.get(name, name.encode(errors="replace"))
            if (
                not NUMBERED_KEY.fullmatch(prefix + b"-0")
                or name.encode(errors="replace") == payloads.PICTURE
            ):
                raise CuratorError(f"“{name}” cannot begin a key of this database. Use letters and _.")
            if feature.kind is not Kind.BYTES or len(feature) != 1:
                raise CuratorError(f"“{name}” is an entry of the database, so it must be one text.")
            values[prefix] = feature.values[0]
        return payloads.join(values)

    def patch(self, payload: bytes, changes: Changes) -> bytes:
        before = self.decode(payload)
        after = changed(before, changes)
        # An edit of many records, such as a new word for all, passes over the entries among them.
        if after == before or (ENTRY in before and not changes.keys() & {*before, PAYLOAD}):
            return payload
        if ENTRY in before:
            raise CuratorError(
                "A save writes this entry from the pictures. Change the picture's word instead."
            )
        for name in after.keys() - before.keys() - {payloads.WORD.decode()}:
            raise CuratorError(f"This picture has no entry “{name}”. It has {', '.join(before)}.")
        return self.encode(after)
