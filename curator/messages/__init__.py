"""Payloads to and from records."""

from curator.messages.example import encode_example
from curator.messages.message import Message, WireLayout
from curator.messages.record import Changes, Feature, Kind, Record, changed, differences, first
from curator.messages.registry import EXAMPLE, OPAQUE, detect_message, stated_message

__all__ = [
    "EXAMPLE",
    "OPAQUE",
    "Changes",
    "Feature",
    "Kind",
    "Message",
    "Record",
    "WireLayout",
    "changed",
    "detect_message",
    "differences",
    "encode_example",
    "first",
    "stated_message",
]
