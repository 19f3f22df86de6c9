"""What every kind of payload offers, and the traits by which other code tells the kinds apart."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Mapping, Sequence
from enum import Enum, auto
from types import MappingProxyType

from curator.containers import Framework
from curator.errors import CuratorError, Malformed
from curator.messages.record import Changes, Feature, Record


class WireLayout(Enum):
    """How features lie in a payload, for a scan that reads many payloads without decoding them."""

    FEATURE_MAP = auto()
    """As the entries of one map, like an Example's."""
    FEATURE_LISTS = auto()
    """As the entries of two maps, like a SequenceExample's: the context, and lists with a feature a step."""
    FIELDS = auto()
    """As the fields that the message's descriptor declares."""
    LABELS_FIRST = auto()
    """As MXNet packs them: a header, float32 labels, and then the image."""
    TAR_MEMBERS = auto()
    """As the members of a tar file, and the values in its JSON."""


class Message(ABC):
    """One kind of payload. A subclass sets the traits in which it differs from these."""

    name: str
    """As in `--message`, in layouts and in JSON. It never changes once it is released."""
    title: str
    layout_name: str | None = None
    """Its built-in layout, where that is not named after the message."""
    dialect: str | None = None
    framework: Framework | None = None
    """Whose readers it is made for."""

    is_understood = True
    """False if nothing is known of a payload but its bytes."""
    has_free_features = False
    """Whether features of any name can be added, removed and renamed."""
    has_one_number_type = False
    """Whether 1 and 1.0 are the same value to its readers, as in JSON."""
    is_nested = False
    """Whether a feature's name is a path through nested messages."""
    has_columns = False
    """Whether records are the rows of a table, whose names follow no trainer's conventions."""
    stated_boxes: Mapping[str, tuple[str, str]] = MappingProxyType({})
    """The convention and the units of each feature of boxes, where the definition states them."""
    has_steps = False
    """Whether a feature can be a list for each step of a sequence."""
    has_mixed_records = False
    """Whether it is normal for records to lack what the others have, even the image."""
    bookkeeping_feature: str | None = None
    """Marks a record that is no sample, but an index or a count that the container's writer keeps true."""
    key_feature: str | None = None
    """The feature that names a record. `encode` makes one up for a record that has none."""
    label_feature: str | None = None
    """Where the format's own readers look for a record's class."""
    derived: tuple[str, ...] = ()
    """Features that only repeat others, and so cannot be changed themselves."""
    wire_layout: WireLayout | None = None
    """None if only `decode` can tell the features."""

    holds_datum = False
    """Whether the image is in the fields of a Caffe Datum, at the top or nested."""
    holds_blobs = False
    """Whether records hold arrays for `caffe.blobs` to find."""
    holds_arrays = False
    """Whether each feature is a row of an array, with the shape of any picture in `NAME/shape`."""
    holds_scalars = False
    """Whether records hold the points of curves for `events.scalars` to find."""
    is_model = False
    """Whether its blobs are weights, and so never images."""
    can_change_dialect = False
    needs_one_image_size = False
    """Whether its reader batches images as they are."""
    needs_objects = False
    """Whether its reader refuses a record that has no object."""
    resizes_images = False
    """Whether its reader brings each image to one size."""
    states_encoded_size = False
    """Whether its writers state the size even of an image that is stored as a file."""

    @property
    def family(self) -> Hashable:
        """What two messages share if their sources can be read as one dataset."""
        return self.name, self.dialect

    @property
    def cache_key(self) -> Hashable:
        """What two messages share if they decode every payload alike. It is the same in every process."""
        return self.name, self.title, self.dialect

    def with_definition(self, definition: bytes) -> "Message":
        """Return this message as a source's `Schema` defines it. Most messages need no definition."""
        return self

    def difference_from(self, other: "Message") -> str | None:
        """Say in what a message of the same name differs, if its definition puts it in another family."""
        return None

    def column_facts(self, payload: bytes) -> Collection[Hashable]:
        """Return what a new source's definition must allow for, in order to hold this payload."""
        return ()

    def define(self, facts: Collection[Hashable], class_names: Mapping[int, str]) -> bytes:
        """Make the definition that all the shards of an export share, from the facts of all its payloads."""
        return b""

    def common_name(self, name: str) -> str | None:
        """Say what an Example would call one of this message's features, such as "image/filename".

        None is for a feature that means nothing in another message, so that a conversion loses nothing by it.
        """
        return name

    def own_name(self, common_name: str) -> str | None:
        """Say what a new record calls a feature that no layout names. None if it has no place for one."""
        return common_name if self.has_free_features else None

    def clash(self, name: str, other: str) -> bool:
        """Tell whether one record cannot have features of both these names."""
        return name == other

    def can_hold(self, name: str, feature: Feature) -> bool:
        """Tell whether `encode` keeps these values under a name that `own_name` gave."""
        return True

    def is_unparsed(self, name: str) -> bool:
        """Tell whether a feature holds a part of a payload as bytes, because that part is malformed."""
        return False

    def fitted_to(self, payloads: Sequence[bytes]) -> "Message":
        """Return this message with what a dataset's first payloads teach it. Most have nothing to learn."""
        return self

    @abstractmethod
    def fits(self, payload: bytes) -> bool:
        """Tell by its fields whether a payload is this message. That a parser accepts it proves nothing."""

    @abstractmethod
    def decode(self, payload: bytes) -> Record:
        """Return a payload's features. Raises `Malformed` if the payload is something else."""

    @abstractmethod
    def encode(self, record: Record) -> bytes:
        """Make a new payload. To change one, use `patch`, which keeps what a record does not show."""

    @abstractmethod
    def patch(self, payload: bytes, changes: Changes) -> bytes:
        """Return the payload with these features changed. Every other byte keeps its value and its order."""

    def rename(self, payload: bytes, old: str, new: str) -> bytes:
        """Return the payload with one feature renamed, in its place."""
        raise CuratorError(f"The features of a {self.title} have fixed names.")


def decode_or_none(payload: bytes | None, message: Message) -> Record | None:
    """Decode a payload, unless it is missing or is not this message."""
    if payload is None:
        return None
    try:
        return message.decode(payload)
    except Malformed:
        return None
