"""HDF5, as Caffe's HDF5Data layer reads it: record i is row i of each array."""

from curator.containers.format import ContainerFormat, Framework
from curator.containers.hdf5 import library, lists, rows
from curator.containers.hdf5.source import recognise
from curator.containers.hdf5.writer import Hdf5Writer, replace_source

FORMAT = ContainerFormat(
    name=library.NAME,
    title="HDF5",
    suffix=".h5",
    framework=Framework.CAFFE,
    message=rows.MESSAGE,
    export_layouts=("hdf5-labels", "hdf5-box", "hdf5-mtcnn", "hdf5-objects"),
    extra=library.EXTRA,
    recognise=recognise,
    list_shards=lists.read_list,
    shard_list=lists.list_text,
    is_shard_name=lists.is_shard_name,
    writer=Hdf5Writer,
    replacer=replace_source,
    compressions=("gzip",),
    keeps_bytes=False,
    companion_names=lists.MODEL_NAMES,
)
