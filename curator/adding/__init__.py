"""Photos and other datasets' records, converted to a dataset's layout and added to it as one edit."""

from curator.adding.addition import Addition, add_incoming, add_records
from curator.dataset.appending import obstacle_to_adding

__all__ = ["Addition", "add_incoming", "add_records", "obstacle_to_adding"]
