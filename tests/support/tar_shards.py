"""WebDataset shards as other programs write them, and as their own library reads them."""

import io
import json
import tarfile

from curator.layouts.image import pixels
from tests.support.datasets import picture

SIZE = (64, 48)


def photo(seed=0, format_="jpeg"):
    return pixels.encode(picture(*SIZE, seed), format_)


def tar_bytes(members, form=tarfile.PAX_FORMAT):
    """A tar file of (name, content) pairs. Content is bytes, a value for JSON, or an `entry`."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=form) as archive:
        for name, content in members:
            if isinstance(content, tarfile.TarInfo):
                content.name = name
                archive.addfile(content)
                continue
            data = content if isinstance(content, bytes) else json.dumps(content, indent=4).encode()
            info = tarfile.TarInfo(name)
            info.size = len(data)
            info.mtime = 1700000000.5 if form == tarfile.PAX_FORMAT else 1700000000
            info.uname = "bigdata"
            archive.addfile(info, io.BytesIO(data))
    return out.getvalue()


def entry(kind, target=""):
    """A folder or a link, for `tar_bytes`."""
    info = tarfile.TarInfo()
    info.type = kind
    info.linkname = target
    return info


def write_tar(path, members, form=tarfile.PAX_FORMAT):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(tar_bytes(members, form))
    return path


def sample_payload(members, form=tarfile.PAX_FORMAT):
    """The members' entries, without the zeros that end a tar file."""
    data = tar_bytes(members, form)
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        archive.getmembers()
        return data[: archive.offset]


def face_members(number, boxes=([0.25, 0.25, 0.5, 0.75],)):
    """One sample as img2dataset writes it."""
    key = f"{number:09d}"
    facts = {"caption": f"photo {number}", "face_bboxes": list(boxes), "key": key, "error_message": None}
    facts |= {"width": SIZE[0], "height": SIZE[1]}
    return [(f"{key}.jpg", photo(number)), (f"{key}.json", facts), (f"{key}.txt", b"photo %d" % number)]


def write_faces(path, numbers=range(6)):
    return write_tar(path, [member for number in numbers for member in face_members(number)])


def tar_contents(path):
    """Each entry's name and data, as `tarfile` reads them."""
    with tarfile.open(path) as archive:
        return [(each.name, each.isfile() and archive.extractfile(each).read()) for each in archive]


def library_samples(path):
    """The samples as webdataset groups and decodes them. Images stay bytes."""
    from webdataset import autodecode, tariterators

    with path.open("rb") as file:
        files = tariterators.tar_file_expander([{"url": str(path), "stream": file}])
        samples = list(map(autodecode.Decoder([]), tariterators.group_by_keys(files)))
    return [{name: value for name, value in each.items() if name != "__url__"} for each in samples]
