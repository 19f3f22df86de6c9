"""How a Parquet file was written, so that a save or a copy can write it in the same way."""

from dataclasses import dataclass, field
from typing import Any

_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}
"""Those that pyarrow names differently when it writes."""


@dataclass(frozen=True)
class ColumnOptions:
    """How one leaf is stored."""

    codec: str = "SNAPPY"
    has_dictionary: bool = True


@dataclass(frozen=True)
class ParquetOptions:
    """The settings of a file. They have no say in whether two sources are of one kind."""

    definition: bytes = field(compare=False, repr=False)
    """The Arrow schema, for a form that states none."""
    columns: tuple[ColumnOptions, ...] = field(default=(), compare=False)
    metadata: tuple[tuple[bytes, bytes], ...] = field(default=(), compare=False, repr=False)
    """The footer's keys and values."""
    version: str = field(default="2.6", compare=False)
    has_page_index: bool = field(default=True, compare=False)
    has_standard_lists: bool = field(default=True, compare=False)
    """Whether the items of lists are called `element`. Older writers call them `item`."""
    has_int96_times: bool = field(default=False, compare=False)


def options_of(footer: Any, definition: bytes) -> ParquetOptions:
    """Read the settings from a file's footer. Its first row group speaks for all."""
    leaves = [footer.schema.column(number) for number in range(footer.num_columns)]
    group = footer.row_group(0) if footer.num_row_groups else None
    chunks = [group.column(number) for number in range(group.num_columns)] if group else []
    return ParquetOptions(
        definition,
        tuple(map(_column_options, chunks)),
        tuple((footer.metadata or {}).items()),
        version="1.0" if footer.format_version == "1.0" else "2.6",
        has_page_index=any(chunk.has_offset_index for chunk in chunks),
        has_standard_lists=not any(".list.item" in leaf.path for leaf in leaves),
        has_int96_times=any(leaf.physical_type == "INT96" for leaf in leaves),
    )


def _column_options(chunk: Any) -> ColumnOptions:
    has_dictionary = any("DICTIONARY" in encoding for encoding in chunk.encodings)
    return ColumnOptions(_CODECS.get(chunk.compression, chunk.compression), has_dictionary)
