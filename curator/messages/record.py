"""A decoded payload: an ordered map from name to feature."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Array
from curator.errors import CuratorError


class Kind(StrEnum):
    """The type of a feature's values."""

    BYTES = "bytes"
    FLOAT = "float"
    INT = "int64"
    NONE = "none"
    """A feature that is present but has no list, which differs from an empty one."""


@dataclass(frozen=True, eq=False)
class Feature:
    """A list of values. They are always an array: of `bytes` objects, floats or 64-bit integers."""

    kind: Kind
    values: Array = field(default_factory=lambda: np.empty(0, object))
    steps: tuple[int, ...] | None = None
    """For a SequenceExample's feature list, how many of the values each step holds."""

    @classmethod
    def of_bytes(cls, values: Iterable[bytes | str]) -> Feature:
        """Make a feature of bytes. Text is stored as UTF-8."""
        items = [value.encode() if isinstance(value, str) else value for value in values]
        array = np.empty(len(items), object)
        array[:] = items
        return cls(Kind.BYTES, array)

    @classmethod
    def of_floats(cls, values: ArrayLike, dtype: Any = np.float32) -> Feature:
        """Make a feature of floats. One that is too large becomes infinite."""
        with np.errstate(over="ignore"):
            return cls(Kind.FLOAT, np.asarray(values, dtype).ravel())

    @classmethod
    def of_ints(cls, values: ArrayLike) -> Feature:
        """Make a feature of 64-bit integers."""
        return cls(Kind.INT, np.asarray(values, np.int64).ravel())

    @classmethod
    def of(cls, kind: Kind, values: Any) -> Feature:
        """Make a feature of any kind."""
        if kind is Kind.BYTES:
            return cls.of_bytes(values)
        if kind is Kind.FLOAT:
            return cls.of_floats(values)
        return cls.of_ints(values) if kind is Kind.INT else cls(kind)

    @classmethod
    def of_steps(cls, steps: Sequence[Feature]) -> Feature:
        """Join one feature for each step into a feature list."""
        typed = [step for step in steps if step.kind is not Kind.NONE]
        if len({step.kind for step in typed}) > 1:
            raise CuratorError("the steps of a feature list are of different kinds")
        lengths = tuple(map(len, steps))
        if not typed:
            return cls(Kind.NONE, steps=lengths)
        return cls(typed[0].kind, np.concatenate([step.values for step in typed]), lengths)

    def __len__(self) -> int:
        return len(self.values)

    def __eq__(self, other: object) -> bool:
        """Numbers are compared by their bits, so that a NaN equals itself."""
        if not isinstance(other, Feature):
            return NotImplemented
        if (self.kind, self.steps, len(self)) != (other.kind, other.steps, len(other)):
            return False
        if self.is_numeric:
            return self.values.tobytes() == other.values.tobytes()
        return bool(self.values.tolist() == other.values.tolist())

    __hash__ = None  # type: ignore[assignment]

    @property
    def is_numeric(self) -> bool:
        return self.kind in (Kind.FLOAT, Kind.INT)

    def with_values(self, values: Any) -> Feature:
        """Return a feature of the same kind and precision, with other values."""
        if self.kind is Kind.FLOAT:
            other = self.of_floats(values, self.values.dtype)
        else:
            other = self.of(self.kind, values)
        if self.steps is not None and len(other) != len(self):
            raise CuratorError(
                f"this feature list holds {len(self)} values over its steps, not {len(other)}."
            )
        return replace(other, steps=self.steps)

    def split_steps(self) -> list[Feature]:
        """Divide a feature list into one feature for each step."""
        assert self.steps is not None
        ends = np.cumsum(self.steps, dtype=np.int64).tolist()
        return [
            Feature(self.kind, self.values[end - size : end])
            for end, size in zip(ends, self.steps, strict=True)
        ]


Record = Mapping[str, Feature]
Changes = Mapping[str, Feature | None]
"""Features to set; None removes one."""


def changed(record: Record, changes: Changes) -> Record:
    """Return the record with these changes made."""
    return {name: feature for name, feature in {**record, **changes}.items() if feature is not None}


def differences(before: Record, after: Record) -> dict[str, Feature | None]:
    """Return the changes that turn `before` into `after`."""
    return {name: after.get(name) for name in {**before, **after} if before.get(name) != after.get(name)}


def first(record: Record, name: str | None) -> Any:
    """Return a feature's first value as a Python object, or None if there is none."""
    feature = record.get(name) if name else None
    return feature.values[:1].tolist()[0] if feature else None
