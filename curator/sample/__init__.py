"""A small illustrated detection set with a few planted faults, for trying Curator without data."""

from curator.sample.dataset import FILE_NAME, RECORDS, write_sample
from curator.sample.faults import FAULTS, UNCHECKABLE_FAULTS
from curator.sample.shapes import SHAPES

__all__ = ["FAULTS", "FILE_NAME", "RECORDS", "SHAPES", "UNCHECKABLE_FAULTS", "write_sample"]
