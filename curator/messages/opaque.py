"""Payloads of no known kind. They can be shown, dropped, split and copied."""

from curator.errors import CuratorError
from curator.messages.message import Message
from curator.messages.record import Changes, Feature, Kind, Record

PAYLOAD = "payload"


class Opaque(Message):
    """The whole payload as one feature."""

    name = "other"
    title = "Unknown payload"
    is_understood = False

    def fits(self, payload: bytes) -> bool:
        return True

    def decode(self, payload: bytes) -> Record:
        return {PAYLOAD: Feature.of_bytes([payload])}

    def encode(self, record: Record) -> bytes:
        return self.patch(b"", record)

    def patch(self, payload: bytes, changes: Changes) -> bytes:
        if not changes:
            return payload
        feature = changes.get(PAYLOAD)
        if len(changes) > 1 or feature is None or feature.kind is not Kind.BYTES or len(feature) != 1:
            raise CuratorError(f"This record has no features, only one bytes value named “{PAYLOAD}”.")
        return bytes(feature.values[0])
