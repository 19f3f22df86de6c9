import pytest

from curator.layouts.image import pixels
from tests.fuzz.cases import run_case
from tests.support.datasets import picture


def test_damaged_files_are_read_or_refused_but_never_crash(tmp_path):
    assert sum(run_case(number, tmp_path / str(number)) for number in range(150)) > 300


def test_a_tiny_jpeg_that_declares_a_huge_size_is_not_decoded():
    data = bytearray(pixels.encode(picture(8, 8), "jpeg"))
    size_at = data.index(b"\xff\xc0") + 5
    data[size_at : size_at + 4] = (16_000).to_bytes(2, "big") * 2
    with pytest.raises(pixels.Undecodable, match="too short"):
        pixels.decode(bytes(data))
