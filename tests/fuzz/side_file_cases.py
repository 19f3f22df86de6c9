"""Sound records beside a damaged side file, which only opening a folder or saving reads."""

from tests.support import arrays, recordio


def _classes(folder):
    path = recordio.write(
        folder / "val.rec", {key: recordio.pack(key % 2, key, recordio.face(key)) for key in (5, 0, 9)}
    )
    path.with_suffix(".lst").write_bytes(b"0\t0.0\tb.png\n5\t1.0\ta.png\n9\t1.0\tc.png\n")
    return path, [path.with_suffix(".idx"), path.with_suffix(".lst")]


def _faces(folder):
    path = recordio.write_faces(folder / "train.rec", [0, 0, 1, 2])
    return path, [path.with_suffix(".idx"), path.with_name("property"), path]


def _listed_arrays(folder):
    arrays.write_arrays(folder / "part" / "a.h5", arrays.crop_arrays(4))
    path = folder / "train.txt"
    path.write_bytes(b"part/a.h5\n")
    return path, [path]


def write_damaged_set(rng, mutated, folder):
    """Return the file to open."""
    (write,) = rng.choices([_classes, _faces, _listed_arrays], [3, 3, 1])
    path, files = write(folder)
    victim = rng.choice(files)
    victim.write_bytes(mutated(rng, victim.read_bytes()))
    return path
