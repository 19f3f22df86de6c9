"""LMDBs for text recognition, written and read with the lmdb library."""

import lmdb

from tests.support import messages


def entries_of(samples, **other_kinds):
    """The entries of pictures that are given as a seed and a word."""
    entries = {b"num-samples": b"%d" % len(samples)}
    for number, (seed, word) in enumerate(samples, 1):
        entries[b"image-%09d" % number] = messages.png(seed)
        entries[b"label-%09d" % number] = word.encode()
        for prefix, spell in other_kinds.items():
            entries[b"%s-%09d" % (prefix.encode(), number)] = spell(seed)
    return entries


def write(path, entries):
    with (
        lmdb.open(str(path), map_size=1 << 24, sync=False) as database,
        database.begin(write=True) as transaction,
    ):
        for key, value in entries.items():
            transaction.put(key, value)
    return path


def read(path):
    with lmdb.open(str(path), readonly=True, lock=False) as database, database.begin() as transaction:
        return dict(transaction.cursor())
