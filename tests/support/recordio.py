"""RecordIO as MXNet and insightface write and read it, with nothing shared with Curator's code."""

import struct

from tests.support import messages

MAGIC = struct.pack("<I", 0xCED7230A)


def pack(label, id_, image=b""):
    """As `mxnet.recordio.pack`."""
    if isinstance(label, int | float):
        return struct.pack("<IfQQ", 0, label, id_, 0) + image
    return struct.pack(f"<IfQQ{len(label)}f", len(label), 0, id_, 0, *label) + image


def unpack(payload):
    """The labels as a list, the id and the image."""
    flag, label, id_, _ = struct.unpack_from("<IfQQ", payload)
    labels = list(struct.unpack_from(f"<{flag}f", payload, 24)) if flag else [label]
    return labels, id_, payload[24 + 4 * flag :]


def stored(payload):
    parts = [b""]
    for at in range(0, len(payload), 4):
        if payload[at : at + 4] == MAGIC:
            parts.append(b"")
        else:
            parts[-1] += payload[at : at + 4]
    flags = [1, *[2] * (len(parts) - 2), 3] if len(parts) > 1 else [0]
    framed = (
        MAGIC + struct.pack("<I", flag << 29 | len(part)) + part
        for flag, part in zip(flags, parts, strict=True)
    )
    return b"".join(framed) + bytes(-len(payload) % 4)


def write(path, by_key):
    """Write the payloads in the order of the dict, with an index."""
    data = bytearray()
    lines = []
    for key, payload in by_key.items():
        lines.append(f"{key}\t{len(data)}\n")
        data += stored(payload)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    path.with_suffix(".idx").write_bytes("".join(lines).encode())
    return path


def read(path):
    """Each payload by its key, found through the index."""
    data = path.read_bytes()
    by_key = {}
    for line in path.with_suffix(".idx").read_text().splitlines():
        key, at = map(int, line.split("\t"))
        assert key not in by_key
        parts = []
        flag = 1
        while flag in (1, 2):
            assert data[at : at + 4] == MAGIC
            flag, size = divmod(int.from_bytes(data[at + 4 : at + 8], "little"), 1 << 29)
            parts.append(data[at + 8 : at + 8 + size])
            at += 8 + size
        by_key[key] = MAGIC.join(parts)
    return by_key


def face(number):
    """An image that no other number has. Every third holds the magic number."""
    image = messages.png() + b"face %d" % number
    return image + bytes(-len(image) % 4) + MAGIC * (number % 3 == 2)


def write_faces(path, identities, key_0="before", with_ids=True):
    """Write an insightface set. Key 0 is "first" in the file, or "before" or "after" the ranges."""
    faces = {key: pack([label, 1], key * with_ids, face(key - 1)) for key, label in enumerate(identities, 1)}
    end = len(faces) + 1
    ranges = {}
    for key, label in enumerate(dict.fromkeys(identities), end):
        first = identities.index(label) + 1
        ranges[key] = pack([first, first + identities.count(label)], key * with_ids)
    header = {0: pack([end, end + len(ranges)], 0)}
    orders = {
        "first": header | faces | ranges,
        "before": faces | header | ranges,
        "after": faces | ranges | header,
    }
    write(path, orders[key_0])
    path.with_name("property").write_text(f"{max(identities) + 1},112,112")
    return path


def read_faces(path):
    """Each identity's images, as insightface finds them. Fails unless the ranges are true."""
    by_key = read(path)
    end, stop = map(int, unpack(by_key[0])[0])
    assert sorted(by_key) == list(range(stop))
    identities = {}
    next_key = 1
    for key in range(end, stop):
        first, after = map(int, unpack(by_key[key])[0])
        assert first == next_key < after
        faces = [unpack(by_key[each]) for each in range(first, after)]
        (label,) = {labels[0] for labels, _, _ in faces}
        assert label not in identities
        identities[int(label)] = [image for _, _, image in faces]
        next_key = after
    assert next_key == end
    return identities
