"""Payloads of Caffe's forks and of TensorBoard, written by protobuf itself."""

import math

from curator.layouts.image import pixels
from curator.messages.generated import caffe_bvlc_pb2 as caffe
from curator.messages.generated import tensor_pb2
from tests.support.datasets import FACE, datum, picture


def png(seed=0):
    return pixels.encode(picture(8, 6, seed))


def annotated_datum(labels=(3, 3, 7)):
    message = caffe.AnnotatedDatum(datum=caffe.Datum.FromString(datum(0, size=(8, 8))), type=0)
    groups = {label: message.annotation_group.add(group_label=label) for label in dict.fromkeys(labels)}
    for at, label in enumerate(labels):
        box = caffe.NormalizedBBox(xmin=at / 16, ymin=0.25, xmax=0.75, ymax=0.5, difficult=False)
        groups[label].annotation.add(instance_id=len(groups[label].annotation), bbox=box)
    return message.SerializeToString()


def mtcnn_datum(box=(0.125, 0.25, 0.75, 1.0)):
    rois = caffe.Roi(**dict(zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True)))
    inner = caffe.Datum.FromString(datum(1, size=(8, 8)))
    return caffe.MTCNNDatum(datum=inner, rois=rois, pts=FACE.ravel()).SerializeToString()


def blob(*shape):
    return caffe.BlobProto(shape=caffe.BlobShape(dim=shape), data=range(math.prod(shape)))


def net():
    layers = [
        caffe.Layer(name="conv1/3x3", type="Convolution", blobs=[blob(2, 3, 3, 3), blob(2)]),
        caffe.Layer(name="relu1", type="ReLU"),
        caffe.Layer(name="norm", type="BatchNorm", blobs=[blob(2)]),
    ]
    return caffe.NetParameter(name="small", layer=layers).SerializeToString()


def event(step=0, **value):
    summary = tensor_pb2.Summary(value=[value])
    return tensor_pb2.Event(wall_time=1.7e9, step=step, summary=summary).SerializeToString()
