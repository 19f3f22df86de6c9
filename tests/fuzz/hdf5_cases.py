"""Damaged HDF5 files. They try the library's process, and our reading of what it answers."""

import io

import h5py

from tests.support.arrays import crop_arrays

_STORAGES = [{}, {"compression": "gzip"}, {"compression": "lzf", "shuffle": True}, {"chunks": True}]


def damaged_file(rng):
    stream = io.BytesIO()
    with h5py.File(stream, "w") as file:
        for name, values in crop_arrays(4).items():
            file.create_dataset(name, data=values, track_times=False, **rng.choice(_STORAGES))
        file.create_dataset("meta/mean", data=[1.0, 2.0], track_times=False).attrs["of"] = 1
    data = bytearray(stream.getvalue())
    # Most of a small file is padding and pixels, and its structure is small numbers among zeros.
    places = [at for at in range(8, len(data) - 2) if data[at] and not any(data[at + 1 : at + 3])]
    for at in rng.sample(places, rng.choice([1, 1, 2, 4])):
        data[at + rng.randrange(3)] = rng.choice([0, 1, 255, rng.randrange(256)])
    return bytes(data)
