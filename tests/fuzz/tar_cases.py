"""Damaged WebDataset shards. Most damage to a header gets a true checksum, so that it reaches the parser."""

import gzip
import json
import tarfile

from tests.support import messages
from tests.support.tar_shards import tar_bytes

_FACTS = [
    {"face_bboxes": [[0.1, 0.2, 0.6, 0.7]], "caption": "é", "error": None, "width": 8, "height": 6},
    {"objects": [{"bbox": [1, 1, 5, 5], "label": 1}, {"bbox": [0, 2.5, 3, 4], "label": 2, "tags": []}]},
    [{"box": {"xmin": 1, "ymin": 1, "xmax": 4, "ymax": 4}, "name": "cat"}],
]


def damaged_shard(rng, mutated):
    text = json.dumps(rng.choice(_FACTS), indent=rng.choice([None, 1]), ensure_ascii=False).encode()
    members = []
    for number in range(4):
        key = rng.choice(["", "d/", "long" * 30]) + str(number)
        members += [(f"{key}.png", messages.png()), (f"{key}.cls", b"1")]
        members.append((f"{key}.json", _with_other_token(rng, text) if rng.random() < 0.5 else text))
    data = tar_bytes(members, rng.choice([tarfile.PAX_FORMAT, tarfile.GNU_FORMAT]))
    for _ in range(rng.randrange(3)):
        data = _with_changed_header(rng, data)
    if rng.random() < 0.2:
        data = gzip.compress(data, mtime=0)
    return mutated(rng, data) if rng.random() < 0.4 else data


def _with_other_token(rng, text):
    at = rng.choice([at for at, byte in enumerate(text) if chr(byte).isdigit()])
    tokens = [b"null", b"[]", b"{}", b'"\\ud800"', b"1e999", b"NaN", b"9" * 30, b"true", b"[[1]]", b"\xff"]
    return text[:at] + rng.choice(tokens) + text[at + 1 :]


def _with_changed_header(rng, data):
    start = rng.choice([at for at in range(0, len(data), 512) if data.startswith(b"ustar", at + 257)])
    blocks = bytearray(data[start : start + 1024])
    at = rng.choice([0, 1, 2, 100, 124, 130, 134, 136, 156, 345, 512, 513, 516, 520])
    blocks[at] = rng.choice(b"\0\x80\xff./0157gxLKS= ")
    blocks[148:156] = b" " * 8
    blocks[148:156] = b"%06o\0 " % sum(blocks[:512])
    return data[:start] + bytes(blocks) + data[start + 1024 :]
