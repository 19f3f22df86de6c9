"""Parquet and Arrow tables, as pyarrow and Hugging Face `datasets` write them."""

import io
import json

import numpy as np
import pyarrow as pa
from PIL import Image
from pyarrow import parquet as pq

from curator.containers import Form, Schema
from curator.containers.columnar.arrow_writer import ArrowOptions
from curator.containers.columnar.parquet_options import ParquetOptions
from curator.containers.columnar.payloads import pack
from curator.messages import stated_message
from tests.support.datasets import features

SIZE = (96, 48)
NAMES = ["cat", "dog", "bird"]
IMAGE = pa.struct({"bytes": pa.binary(), "path": pa.string()})
OBJECTS = pa.struct(
    {
        "id": pa.list_(pa.int32()),
        "bbox": pa.list_(pa.list_(pa.float32(), 4)),
        "category": pa.list_(pa.int64()),
    }
)
PLAIN_IMAGES = {"compression": "none", "use_dictionary": False, "write_batch_size": 8}
"""How `datasets` stores images in Parquet."""


def photo(seed, size=SIZE):
    """Noise, so that the file is large enough to be read by itself."""
    pixels = np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 3), np.uint8)
    Image.fromarray(pixels).save(out := io.BytesIO(), "jpeg", quality=90)
    return out.getvalue()


def row(number):
    """Boxes are x, y, width and height in pixels. Every fourth row has none."""
    count = (2, 1, 3, 0)[number % 4]
    objects = {
        "id": [number * 10 + at for at in range(count)],
        "bbox": [[2.5 + 28 * at, 1 + number % 5, 20, 30.25] for at in range(count)],
        "category": [(number + at) % 3 for at in range(count)],
    }
    image = {"bytes": photo(number), "path": f"{number}.jpg"}
    return {"image": image, "width": SIZE[0], "height": SIZE[1], "objects": objects}


def described(names=NAMES):
    """The schema's metadata, as `datasets` writes it."""

    def listing(feature, **more):
        return {"feature": feature, **more, "_type": "Sequence"}

    objects = {
        "id": listing({"dtype": "int32", "_type": "Value"}),
        "bbox": listing(listing({"dtype": "float32", "_type": "Value"}, length=4)),
        "category": listing({"names": names, "_type": "ClassLabel"}),
    }
    return {
        "huggingface": json.dumps({"info": {"features": {"image": {"_type": "Image"}, "objects": objects}}})
    }


def detection_table(count=8, first=0, names=NAMES):
    columns = {"image": IMAGE, "width": pa.int32(), "height": pa.int32(), "objects": OBJECTS}
    rows = [row(number) for number in range(first, first + count)]
    return pa.Table.from_pylist(rows, pa.schema(columns, described(names)))


def write(path, table, group_rows=3, **options):
    """Write Parquet, an Arrow stream or a Feather file, as the name says."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pq.write_table(table, path, row_group_size=group_rows, **options)
        return path
    begin = pa.ipc.new_file if path.suffix == ".feather" else pa.ipc.new_stream
    with begin(str(path), table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=group_rows)
    return path


def read(path):
    data = path.read_bytes()
    if data.startswith(b"PAR1"):
        return pq.ParquetFile(pa.py_buffer(data)).read()
    return (pa.ipc.open_file if data.startswith(b"ARROW1") else pa.ipc.open_stream)(data).read_all()


def group_sizes(path):
    if path.suffix != ".parquet":
        return [len(batch) for batch in read(path).to_batches()]
    footer = pq.read_metadata(path)
    return [footer.row_group(at).num_rows for at in range(footer.num_row_groups)]


# For the contracts

_SCHEMA = Schema("row", pa.schema({"image": IMAGE, "label": pa.int64()}).serialize().to_pybytes())
FORMS = [
    Form("parquet", schema=_SCHEMA, options=ParquetOptions(_SCHEMA.definition)),
    Form("arrow", schema=_SCHEMA, options=ArrowOptions()),
]
LOOSE_PAYLOAD = stated_message(Schema("row")).encode(
    features({"label": 3, "name": "cat", "box": [0.25, 0.5]})
)


def payload(number):
    return pack({"image": {"bytes": photo(number), "path": f"{number}.jpg"}, "label": number})
