"""Checks for images that occur more than once, in this dataset or in it and another."""

from collections.abc import Iterator

import numpy as np

from curator.arrays import Array, Ints
from curator.audit.duplicates.families import NONE, Families
from curator.audit.evidence import Evidence
from curator.audit.findings import Hits
from curator.audit.objects import coded
from curator.dataset.columns import arrow


def exact(evidence: Evidence) -> Iterator[Hits]:
    twins = _families(evidence).twins
    yield from _grouped(evidence, twins, _sharing(evidence, twins), "The same image as record {other}.")


def near(evidence: Evidence) -> Iterator[Hits]:
    """A family of nothing but twins is for `exact` to report."""
    families = _families(evidence)
    members = _sharing(evidence, families.kin)
    members = _where_varied(members, families.kin[members], families.twins[members])
    yield from _grouped(evidence, families.kin, members, "Nearly the same image as record {other}.")


def conflicting_labels(evidence: Evidence) -> Iterator[Hits]:
    twins = _families(evidence).twins
    members = _sharing(evidence, twins)
    labels, _ = coded(evidence.whole.records["label"].take(members))
    members = members[labels != 0]
    labels = labels[labels != 0]
    members = _where_varied(members, twins[members], labels)
    template = "The same image as record {other}, and its copies differ in their labels."
    yield from _grouped(evidence, twins, members, template)


def leak(evidence: Evidence) -> Iterator[Hits]:
    if leaks := evidence.pictures.leaks:
        found = leaks.matches[evidence.numbers]
        template = "Record {other} of {name} holds this picture too."
        yield Hits.at(found != NONE, evidence.numbers, template, other=found, name=leaks.name)


def _families(evidence: Evidence) -> Families:
    assert evidence.pictures.families is not None
    return evidence.pictures.families


def _sharing(evidence: Evidence, keys: Ints) -> Ints:
    """The kept records whose key is another kept record's too."""
    keys = keys - NONE
    keys[evidence.snapshot.dropped] = 0
    shared = np.bincount(keys, minlength=1) > 1
    shared[0] = False
    return np.flatnonzero(shared[keys])


def _where_varied(members: Ints, keys: Ints, values: Array) -> Ints:
    """The members of the groups that hold more than one value."""
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return members[np.isin(groups, groups[values != values[firsts][groups]])]


def _grouped(evidence: Evidence, keys: Ints, members: Ints, template: str) -> Iterator[Hits]:
    """The best has the most pixels, then the most objects, then the most bytes, and then comes first."""
    facts = evidence.pictures.signatures.facts[members]
    objects = arrow.numbers(evidence.whole.records["boxes"].take(members))
    area = facts["width"].astype(np.int64) * facts["height"]
    members = members[np.lexsort((-facts["bytes"], -objects, -area, keys[members]))]
    _, starts, groups = np.unique(keys[members], return_index=True, return_inverse=True)
    ranks = np.arange(len(members)) - starts[groups]
    others = members[starts[groups] + (ranks == 0)]
    yield Hits.at(ranks >= 0, members, template, group=keys[members], rank=ranks, other=others)
