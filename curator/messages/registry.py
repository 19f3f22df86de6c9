"""Which message a source holds, judged from a sample of its payloads."""

from collections.abc import Sequence

from curator.containers import Schema
from curator.errors import CuratorError, Remedy
from curator.messages.annotated import AnnotatedDatum
from curator.messages.array_row import ArrayRow
from curator.messages.caffe import Blobs, Datum, MtcnnDatum, Net
from curator.messages.events import Event
from curator.messages.example import Example, SequenceExample
from curator.messages.generated import caffe_bvlc_pb2, caffe_tutorial_pb2
from curator.messages.image import BareImage
from curator.messages.image_record import DetectionRecord, ImageRecord
from curator.messages.message import Message
from curator.messages.opaque import Opaque
from curator.messages.rows import LooseRow
from curator.messages.webdataset import WebDatasetSample

EXAMPLE = Example()
SEQUENCE_EXAMPLE = SequenceExample()
OPAQUE = Opaque()

# A tie goes to the earlier one. A legacy blob has the tags of a tutorial Datum, so blobs come first.
_CANDIDATES: tuple[Message, ...] = (
    EXAMPLE,
    Blobs(caffe_bvlc_pb2.BlobProto.DESCRIPTOR),
    Blobs(caffe_tutorial_pb2.BlobProto.DESCRIPTOR, dialect="tutorial"),
    Blobs(caffe_bvlc_pb2.BlobProtoVector.DESCRIPTOR),
    Net(),
    Datum("bvlc"),
    Datum("tutorial"),
    AnnotatedDatum(),
    MtcnnDatum(),
    Event(),
    BareImage(),
    ImageRecord(),
    DetectionRecord(),
)
# These are never detected: a source names one in its schema.
_STATED: tuple[Message, ...] = (
    ArrayRow(),
    LooseRow(),
    WebDatasetSample(),
)
MESSAGES = (*_CANDIDATES, SEQUENCE_EXAMPLE, *_STATED, OPAQUE)


def is_stated(message: Message) -> bool:
    """Tell whether a message is one that its container names."""
    return any(message.name == each.name for each in _STATED)


def stated_message(schema: Schema) -> Message:
    """Return the message that a source says it holds."""
    return named_message(schema.message, []).with_definition(schema.definition)


def detect_message(payloads: Sequence[bytes]) -> Message:
    """Return the message that most payloads fit. Databases often hold entries of another kind too."""
    payloads = [payload for payload in payloads if payload]  # An empty one is any message.
    if not payloads:
        return EXAMPLE
    if any(map(SEQUENCE_EXAMPLE.fits, payloads)):  # One with no feature lists is just an Example.
        return SEQUENCE_EXAMPLE
    best, votes = _most_fitting(_CANDIDATES, payloads)
    return best if votes * 3 >= len(payloads) else OPAQUE


def named_message(name: str, payloads: Sequence[bytes]) -> Message:
    """Return the built-in message of this name. The payloads decide the dialect."""
    named = [message for message in MESSAGES if message.name == name]
    if not named:
        names = ", ".join(dict.fromkeys(message.name for message in MESSAGES))
        raise CuratorError(
            f"“{name}” is none of the messages {names}. Give its definition.", remedy=Remedy.SCHEMA
        )
    return _most_fitting(named, payloads)[0]


def first_datum_message(has_boxes: bool) -> Message:
    """Choose the message for the first records of a Caffe database."""
    return AnnotatedDatum() if has_boxes else Datum("bvlc")


def _most_fitting(messages: Sequence[Message], payloads: Sequence[bytes]) -> tuple[Message, int]:
    best = messages[0]
    most = 0
    for message in messages:
        votes = sum(map(message.fits, payloads))
        if votes > most:
            best = message
            most = votes
        if most == len(payloads):
            break
    return best, most
