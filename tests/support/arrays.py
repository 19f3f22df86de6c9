"""HDF5 files, written and read with h5py."""

import h5py
import numpy as np

from tests.support.datasets import picture

FACE = [0.3, 0.3, 0.7, 0.3, 0.5, 0.5, 0.35, 0.7, 0.65, 0.7]
OFFSETS = [0.125, -0.0625, -0.25, 0.125]


def write_arrays(path, arrays, **storage):
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        for name, values in arrays.items():
            file.create_dataset(name, data=values, **storage)
    return path


def read_arrays(path, group="/"):
    """The arrays in one group of a file. Links are passed over."""
    with h5py.File(path) as whole:
        file = whole[group]
        names = [name for name in file if isinstance(file.get(name, getlink=True), h5py.HardLink)]
        return {name: file[name][()] for name in names if isinstance(file[name], h5py.Dataset)}


def crop_arrays(count=8, side=12, crops=None):
    """MTCNN's usual arrays, of these RGB crops or of reddish noise. Labels go 1, -2, -1, 0."""
    if crops is None:
        crops = np.array([picture(side, side, seed) // [1, 2, 3] for seed in range(count)])
    labels = np.resize([1, -2, -1, 0], len(crops))
    return {
        "data": np.float32((crops[..., ::-1].transpose(0, 3, 1, 2) - 127.5) / 128),
        "label": np.float32(labels),
        "roi": np.float32(np.outer(abs(labels) == 1, OFFSETS) + 0.0),
        "landmark": np.float32(np.outer(labels == -2, FACE)),
    }
