"""The settings of a plan that go by embeddings: a diverse sample, and scenes that stay in one split."""

import numpy as np

from curator.arrays import Ints
from curator.document import Snapshot
from curator.document.attachments import GONE
from curator.embeddings.diversity import diverse_sample
from curator.embeddings.scenes import scene_groups
from curator.embeddings.vectors import Embeddings, require_embeddings
from curator.errors import CuratorError
from curator.jobs import Progress
from curator.text import counted


def diverse_records(snapshot: Snapshot, numbers: Ints, count: int, progress: Progress) -> Ints:
    """Choose `count` of these records."""
    embeddings = _covering(snapshot, numbers, "A diverse sample")
    rows = np.flatnonzero(np.isin(embeddings.records, numbers))
    return np.sort(embeddings.records[diverse_sample(embeddings, rows, count, progress)])


def scenes(
    snapshot: Snapshot, numbers: Ints, similarity: float, progress: Progress
) -> tuple[list[Ints], str]:
    """Return the groups of these records that show one scene, and a note on them."""
    embeddings = _covering(snapshot, numbers, "Keeping scenes in one split")
    records = np.where(np.isin(embeddings.records, numbers), embeddings.records, GONE)
    groups = [records[rows] for rows in scene_groups(embeddings, similarity, progress)]
    groups = [own for group in groups if len(own := group[group != GONE]) > 1]
    if not groups:
        return [], f"No two records are of one scene, at a similarity of {similarity:g}."
    largest = counted(max(map(len, groups)), "record")
    return groups, f"Kept in one split each: {counted(len(groups), 'scene')}. The largest has {largest}."


def _covering(snapshot: Snapshot, numbers: Ints, purpose: str) -> Embeddings:
    embeddings = require_embeddings(snapshot, purpose)
    missing = numbers[~np.isin(numbers, embeddings.records)]
    if len(missing):
        raise CuratorError(
            f"{purpose} needs an embedding of every exported record. "
            f"{embeddings.title} lacks {len(missing):,}, such as that of record {missing[0]}."
        )
    return embeddings
