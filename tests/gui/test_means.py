"""A mean shows its channels, and one that a save has outdated is computed again."""

import numpy as np
import pytest

from curator.messages.generated.caffe_bvlc_pb2 import BlobProto
from tests.support.datasets import datum, picture, write_lmdb


def test_the_warning_computes_the_mean_which_then_shows_its_channels(ui, tmp_path):
    database = write_lmdb(tmp_path / "train_lmdb", map(datum, range(3)))
    mean = database.with_name("mean.binaryproto")
    mean.write_bytes(BlobProto(num=1, channels=3, height=24, width=32, data=[0] * 2304).SerializeToString())
    ui.edit(database)
    ui.press("X")
    ui.answer("Save", "Compute the Mean…", lambda dialog: (ui.answer("Yes"), dialog.accept())).save()
    wanted = np.mean([picture(32, 24, seed) for seed in (1, 2)], axis=0)[..., ::-1].transpose(2, 0, 1)
    assert BlobProto.FromString(mean.read_bytes()).data == pytest.approx(wanted.ravel())
    blue, green, red = wanted.mean(axis=(1, 2))
    ui.choose("close")
    ui.drop(mean)
    assert f"mean B {blue:.6g}, G {green:.6g}, R {red:.6g}" in ui.status_text
