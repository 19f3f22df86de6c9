"""Every annotation format. A new one is a module in `readers`, in `writers` or in both, and a line here."""

from collections.abc import Mapping
from dataclasses import replace

from curator.exchange.readers import (
    arrays,
    box_table,
    caffe_list,
    celeba,
    coco,
    coco_panoptic,
    cvat,
    dlib,
    dota,
    kitti,
    labelme,
    mtcnn,
    photos,
    pts,
    retinaface,
    voc,
    wflw,
    wider,
    yolo,
)
from curator.exchange.readers.reader import FileHead
from curator.exchange.writers.coco import Coco
from curator.exchange.writers.folders import ClassFolders
from curator.exchange.writers.labelme import Labelme
from curator.exchange.writers.masks import MaskFolders
from curator.exchange.writers.set_format import SetFormat
from curator.exchange.writers.tables import Csv, Parquet
from curator.exchange.writers.voc import Voc
from curator.exchange.writers.yolo import Yolo
from curator.exchange.writers.yolo_outlines import YoloObb, YoloSeg


def _is_plain_coco(head: FileHead) -> bool:
    return coco.READER.recognises(head) and not coco_panoptic.recognises(head)


READERS = (
    replace(coco.READER, recognises=_is_plain_coco),
    coco_panoptic.READER,
    labelme.READER,
    cvat.READER,
    dlib.READER,
    voc.READER,
    yolo.DESCRIPTIONS,
    pts.READER,
    retinaface.READER,
    wflw.READER,
    celeba.READER,
    wider.READER,
    kitti.READER,
    dota.READER,
    yolo.LABELS,
    box_table.READER,
    mtcnn.CROPS,
    mtcnn.FACES,
    caffe_list.READER,
    arrays.MNIST,
    arrays.CIFAR_10,
    arrays.CIFAR_100,
    yolo.LISTS,
    photos.READER,
    arrays.NPY,
)
"""In order of preference, both for a file and among the files of a folder."""

WRITERS: Mapping[str, SetFormat] = {
    "coco": Coco(),
    "voc": Voc(),
    "yolo": Yolo(),
    "labelme": Labelme(),
    "yolo-seg": YoloSeg(),
    "yolo-obb": YoloObb(),
    "masks": MaskFolders(),
    "folders": ClassFolders(),
    "csv": Csv(),
    "parquet": Parquet(),
}
"""By the name that a plan's `format` gives."""
