"""Records as the system clipboard carries them: JSON, which any process can read without trusting it."""

import base64
import json
from collections.abc import Iterator
from typing import Any

from curator.adding.addition import MAX_ADDED_BYTES
from curator.adding.incoming import Incoming, read_records
from curator.arrays import Ints
from curator.document import Snapshot
from curator.document.encoding import decode_feature, decode_layout, encode_feature, encode_layout
from curator.errors import CuratorError, Malformed
from curator.jobs import Progress
from curator.layouts import Frame
from curator.layouts.store import validate
from curator.messages.registry import MESSAGES
from curator.text import size_text

VERSION = 1


def encode_records(snapshot: Snapshot, numbers: Ints, progress: Progress) -> bytes:
    """Store these records with their edits and their layout.

    A message that the reader may not know is stored as features, and any other as its payload.
    """
    message = snapshot.dataset.message
    is_built_in = any(each.cache_key == message.cache_key for each in MESSAGES)
    records = []
    size = 0
    for incoming in read_records(snapshot, numbers, progress):
        assert incoming.payload is not None
        size += len(incoming.payload)
        if size > MAX_ADDED_BYTES:
            raise CuratorError(f"The clipboard takes up to {size_text(MAX_ADDED_BYTES)}. Copy fewer records.")
        record: dict[str, Any] = {"title": incoming.title, "name": incoming.name}
        if is_built_in:
            record["payload"] = base64.b64encode(incoming.payload).decode()
        else:
            record["features"] = {name: encode_feature(each) for name, each in incoming.frame.whole.items()}
        records.append(json.dumps(record))
    layout = encode_layout(snapshot.layout)
    head = json.dumps({"version": VERSION, "message": [message.name, message.dialect], "layout": layout})
    return "\n".join([head, *records]).encode()


def decode_records(data: bytes, progress: Progress) -> Iterator[Incoming]:
    """Read what `encode_records` wrote."""
    try:
        first_line, *lines = data.splitlines()
        head = json.loads(first_line)
        if head["version"] != VERSION:
            raise CuratorError("These records were copied in another version of Curator.")
        layout = decode_layout(head["layout"])
        validate(layout)
        message = next((each for each in MESSAGES if [each.name, each.dialect] == head["message"]), None)
        for line in progress.over(lines):
            stored = json.loads(line)
            payload = None
            if message and "payload" in stored:
                payload = base64.b64decode(stored["payload"], validate=True)
                record = message.decode(payload)
            else:
                record = {name: decode_feature(each) for name, each in stored["features"].items()}
            yield Incoming(str(stored["title"]), Frame(layout, record), str(stored["name"]), payload)
    except (Malformed, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise CuratorError("The records on the clipboard cannot be read. Copy them again.") from error
