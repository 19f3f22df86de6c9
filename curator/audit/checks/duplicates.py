"""Checks for images that occur more than once, in this dataset or in it and another."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from curator.arrays import Array, Ints
from curator.audit.duplicates.groups import NONE
from curator.audit.evidence import Evidence
from curator.audit.findings import Hits
from curator.audit.image_evidence import DUPLICATES, LEAKS
from curator.audit.objects import encode_values
from curator.dataset.columns import arrow
from curator.document.query.splits import NO_SPLIT, splits_of


def exact(evidence: Evidence) -> Iterator[Hits]:
    """Find the records that hold the same image bytes."""
    keys = evidence.provided[DUPLICATES].exact
    yield from _report_groups(
        evidence, keys, _grouped_records(evidence, keys), "The same image as record {other}."
    )


def near(evidence: Evidence) -> Iterator[Hits]:
    """Find copies of one picture. A group of nothing but exact duplicates is for `exact` to report."""
    groups = evidence.provided[DUPLICATES]
    members = _grouped_records(evidence, groups.near)
    members = _in_varied_groups(members, groups.near[members], groups.exact[members])
    yield from _report_groups(evidence, groups.near, members, "Nearly the same image as record {other}.")


def conflicting_labels(evidence: Evidence) -> Iterator[Hits]:
    """Find exact duplicates whose labels differ."""
    keys = evidence.provided[DUPLICATES].exact
    members = _grouped_records(evidence, keys)
    labels, _ = encode_values(evidence.whole.records["label"].take(members))
    members = members[labels != 0]
    labels = labels[labels != 0]
    members = _in_varied_groups(members, keys[members], labels)
    template = "The same image as record {other}, and its copies differ in their labels."
    yield from _report_groups(evidence, keys, members, template)


def leak(evidence: Evidence) -> Iterator[Hits]:
    """Find the pictures that the other dataset holds too or, without one, that are in several splits."""
    if LEAKS not in evidence.provided:
        yield from _across_splits(evidence)
        return
    leaks = evidence.provided[LEAKS]
    is_judged = arrow.numbers(evidence.whole.records["sound"]).copy()
    is_judged[evidence.snapshot.dropped] = False
    numbers = np.flatnonzero(is_judged)
    matches = leaks.matches[numbers]
    template = "Record {other} of {name} holds this picture too."
    yield Hits.at(matches != NONE, numbers, template, other=matches, name=leaks.name)


def _across_splits(evidence: Evidence) -> Iterator[Hits]:
    splits = splits_of(evidence.whole, evidence.snapshot)
    if len(splits.names) < 2:
        return
    groups = evidence.provided[DUPLICATES]
    keys = groups.near if groups.includes_near else groups.exact
    members = _grouped_records(evidence, keys)
    members = members[splits.positions[members] != NO_SPLIT]
    members = _in_varied_groups(members, keys[members], splits.positions[members])
    names = np.array([[f"“{name}”", f"“{name}” (guessed from the path)"] for name in splits.names], object)
    template = "It is in the split {split}, and another split holds this picture too. See record {other}."
    for hits in _report_groups(evidence, keys, members, template):
        own = names[splits.positions[hits.records], splits.is_guessed[hits.records].astype(np.int64)]
        yield replace(hits, columns={**hits.columns, "split": own})


def _grouped_records(evidence: Evidence, keys: Ints) -> Ints:
    """Find the kept records whose key is another kept record's too."""
    keys = keys - NONE  # A copy, in which NONE is 0.
    keys[evidence.snapshot.dropped] = 0
    shared = np.bincount(keys, minlength=1) > 1
    shared[0] = False
    return np.flatnonzero(shared[keys])


def _in_varied_groups(members: Ints, keys: Ints, values: Array) -> Ints:
    """Select the members of the groups that hold more than one value."""
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return members[np.isin(groups, groups[values != values[firsts][groups]])]


def _report_groups(evidence: Evidence, keys: Ints, members: Ints, template: str) -> Iterator[Hits]:
    """Report each member with its rank. The best has most pixels, then most objects, then most bytes."""
    facts = evidence.signatures.facts[members]
    objects = arrow.numbers(evidence.whole.records["boxes"].take(members))
    area = facts["width"].astype(np.int64) * facts["height"]
    members = members[np.lexsort((-facts["bytes"], -objects, -area, keys[members]))]
    _, starts, groups = np.unique(keys[members], return_index=True, return_inverse=True)
    ranks = np.arange(len(members)) - starts[groups]
    others = members[starts[groups] + (ranks == 0)]
    yield Hits.at(ranks >= 0, members, template, group=keys[members], rank=ranks, other=others)
