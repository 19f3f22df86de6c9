"""Damaged Parquet and Arrow files."""

import functools
import io

import pyarrow as pa
from pyarrow import parquet as pq

from tests.support import tables


@functools.cache
def _sound_files():
    table = tables.detection_table(4).append_column("kind", pa.array(list("abab")).dictionary_encode())
    files = []
    for options in ({}, tables.PLAIN_IMAGES, {**tables.PLAIN_IMAGES, "data_page_version": "2.0"}):
        pq.write_table(table, out := io.BytesIO(), row_group_size=2, **options)
        files.append(out.getvalue())
    for begin, codec in [(pa.ipc.new_stream, None), (pa.ipc.new_stream, "zstd"), (pa.ipc.new_file, None)]:
        with begin(
            out := io.BytesIO(), table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)
        ) as writer:
            writer.write_table(table, max_chunksize=2)
        files.append(out.getvalue())
    return files, [image["bytes"] for image in table["image"].to_pylist()]


def damaged_table(rng, mutated):
    """Damage one stretch between the images, where the structure lies. Most keep their length."""
    files, images = _sound_files()
    data = rng.choice(files)
    places = sorted((data.find(image), len(image)) for image in images if image in data)
    starts = [0, *(start + size for start, size in places)]
    stops = [*(start for start, _ in places), len(data)]
    stretches = list(zip(starts, stops, strict=True))
    ((start, stop),) = rng.choices(stretches, [stop - start + 200 for start, stop in stretches])
    damaged = mutated(rng, data[start:stop])
    if rng.random() < 0.9:
        damaged = (damaged + data[start + len(damaged) : stop])[: stop - start]
    return data[:start] + damaged + data[stop:]
