"""What a container says about itself, so that no other code needs to know it by name."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from curator.containers.source import Form, Schema, Source
from curator.containers.streams import Stream
from curator.containers.writer import Writer
from curator.extras import Extra

Recogniser = Callable[[Path, Stream, bytes], Source | None]
"""Takes a file, its stream and its first bytes. A source that it returns owns the stream."""
Stage = Callable[[Sequence[Path]], Sequence[Path]]
"""Takes files that a save will replace, and says where to write them: together, under their own names."""
ClassNames = Mapping[str, Mapping[int, str]]
"""For each feature that holds class ids, their names."""


class Framework(Enum):
    """Whose readers a container or a message is made for."""

    TENSORFLOW = auto()
    CAFFE = auto()
    MXNET = auto()


@dataclass(frozen=True, eq=False, kw_only=True)
class ContainerFormat:
    """One kind of container. Its module defines one of these, and `registry.py` lists it."""

    name: str
    """As in JSON. It never changes once it is released."""
    export_name: str | None = None
    """As in `--format`, where `name` already means something else."""
    title: str
    suffix: str
    """The usual ending of a new source's name."""
    framework: Framework | None = None
    message: str | None = None
    """The name of the only message that a new source can hold. None if it takes any payload."""
    export_layouts: tuple[str, ...] = ()
    """The built-in layouts to which the images of other containers are converted. The best fit is chosen."""
    extra: Extra | None = None
    """What must be installed to read or write it. Recognising a file must work without."""

    recognise: Recogniser | None = None
    """Opens a file that proves to be of this format."""
    guess: Recogniser | None = None
    """Opens a file that may be of this format. It is tried only when no format has proof."""
    recognise_folder: Callable[[Path], Source | None] | None = None
    list_shards: Callable[[Path], Sequence[Path] | None] | None = None
    """Gives the shards in order, for a folder or a list file that says which they are. None for any other."""
    shard_list: Callable[[Sequence[Path]], str] | None = None
    """Gives the text of the file through which other readers find these shards. An export writes one."""
    is_shard_name: Callable[[str], bool] = lambda name: False
    """Whether a file name, in lower case, promises records. Such a file is never passed over."""
    is_archive_name: Callable[[str], bool] = lambda name: False
    """Whether a name suits both its shards and backups. Such files are read if a folder has nothing else."""
    is_often_side_file: bool = False
    """Whether such files often only describe other records. In a folder, any others are opened instead."""
    can_defer: bool = False
    """Whether remote shards can be taken at their names, once one of them has been recognised."""

    writer: Callable[[Path, Form], Writer] | None = None
    """None for a format that Curator only reads."""
    replacer: Callable[[Source, Stage], Writer] | None = None
    """Begins a save, for a format that does not simply write all of the source's files anew with `writer`."""
    saves_unread: bool = False
    """Whether the `replacer` keeps what a source holds beside its records."""
    with_class_names: Callable[[Form, ClassNames], Form] = lambda form, names: form
    """Gives a form whose schema has these class names in place of its own."""
    compressions: tuple[str, ...] = ()
    """Those that it can be written with, apart from "none"."""
    keeps_bytes: bool = True
    """False if a rewritten file keeps the values of unedited records, but not their bytes."""
    keyed: bool = False
    """Whether each record has a key."""
    holds_many: bool = True
    """False if a source is exactly one record."""
    has_checksums: bool = False
    """Whether a changed byte of a payload is always noticed."""
    page_bytes: int = 0
    """A large payload takes up whole pages of this size, if it is not 0."""
    offset_index: Callable[[Source], str] | None = None
    """Gives the text of the index with which other readers seek in an uncompressed source."""

    data_file: str | None = None
    """Set if a new source is a folder: the name of the file in it that holds the records."""
    companions: Callable[[Path], Iterable[Path]] = lambda path: ()
    """Gives the files that belong to a source without holding its records. They may not exist.

    Beside a file that is named like a shard, they are passed over, whatever their own names promise.
    """
    companion_names: re.Pattern[str] | None = None
    """Their names in lower case, by which they are passed over in a folder."""
    lock_file: Callable[[Path], Path | None] = lambda path: None
    """Gives the file that other readers share, which must be reset when the source is replaced."""

    @property
    def is_writable(self) -> bool:
        return self.writer is not None

    @property
    def format_name(self) -> str:
        """As in `--format`."""
        return self.export_name or self.name

    @property
    def rewriting_note(self) -> str | None:
        """What to tell of a save or a copy, if that keeps less than every unedited record's bytes."""
        return None if self.keeps_bytes else "Unedited records keep their values, but not always their bytes."

    def may_be_shard(self, path: Path) -> bool:
        """Tell whether a file is named like one of its shards, even if a backup could be too."""
        name = path.name.lower()
        return self.is_shard_name(name) or self.is_archive_name(name)

    def new_form(self) -> Form:
        """Return the form that a new source has unless the user asks for another."""
        schema = Schema(self.message) if self.message else None
        return Form(self.name, folder=self.data_file is not None, schema=schema)
