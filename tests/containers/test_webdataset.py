"""Finding the samples of tar files: names, damage, and the folders that they lie in."""

import gzip
import random
import shutil
import tarfile

import pytest

import curator
from curator.containers import Unrecognised, open_source
from curator.containers.webdataset import walk
from curator.containers.webdataset.keys import key_of
from curator.dataset import Dataset
from curator.errors import CuratorError
from curator.opening import open_document
from tests.support.datasets import write_examples
from tests.support.sources import flip, listing, survey
from tests.support.tar_shards import (
    entry,
    face_members,
    library_samples,
    photo,
    sample_payload,
    tar_bytes,
    write_faces,
    write_tar,
)

FORMS = [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT, tarfile.USTAR_FORMAT]


def keys(path):
    found, damage = survey(path)
    return list(map(key_of, found)), damage


def numbers(path):
    found, damage = keys(path)
    return list(map(int, found)), damage


def offset_of(path, name):
    with tarfile.open(path) as archive:
        return archive.getmember(name).offset_data


def opened_names(*paths):
    with open_document(paths) as document:
        return [path.name for path in document.dataset.paths]


@pytest.mark.parametrize("seed", range(12))
def test_samples_are_grouped_as_the_library_groups_them(tmp_path, seed):
    rng = random.Random(seed)
    form = FORMS[seed % 3]
    folders = ["", "./", "a.b/", "é/", "d" * 80 + "/" + "e" * 60 + "/"]
    stems = ["x", "кот", *(["y" * 130] if form != tarfile.USTAR_FORMAT else [])]
    members = []
    for number in range(20):
        key = f"{rng.choice(folders)}{rng.choice(stems)}{number % 3}"
        for field in rng.sample(["JPG", "1.bin", "2.bin", "seg.png"], rng.randint(1, 3)):
            members.append((f"{key}.{field}", rng.randbytes(rng.choice([0, 1, 511, 512, 9000]))))
            others = [("README", b"x"), ("__meta__/a.b", b""), ("d", entry(tarfile.DIRTYPE))]
            others.append(("link.jpg", entry(tarfile.SYMTYPE, "README")))
            members += rng.sample(others, rng.choice([0, 0, 1]))
    path = write_tar(tmp_path / "a.tar", members, form)
    theirs = library_samples(path)
    assert keys(path) == ([each["__key__"] for each in theirs], [])
    with Dataset.open([path]) as dataset:
        dataset.index()
        for number, sample in enumerate(theirs):
            record = dataset.decode(dataset.payload(number))
            ours = {name.replace("image", "jpg"): record[name].values[0] for name in record}
            assert ours == {**sample, "__key__": sample["__key__"].encode()}


def test_a_macs_attribute_files_are_no_samples_and_go_with_their_own(tmp_path):
    members = [("._d", b"\0\5\x16\7"), ("d", entry(tarfile.DIRTYPE))]
    for key in "abc":
        for field, data in [("cls", b"1"), ("jpg", photo())]:
            members += [(f"d/._{key}.{field}", b"\0\5\x16\7"), (f"d/{key}.{field}", data)]
    path = write_tar(tmp_path / "mac.tar", members)
    assert survey(path) == ([sample_payload(members[at : at + 4]) for at in (2, 6, 10)], [])


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_cut_at_any_block_is_reported_and_gives_only_whole_samples(tmp_path, compress):
    samples = [sample_payload(face_members(number)) for number in range(4)]
    whole = b"".join(samples) + bytes(1024)
    path = tmp_path / "cut.tar"
    for size in range(len(samples[0]) + 1536, len(whole), 256):
        path.write_bytes(compress(whole[:size]))
        found, damage = survey(path)
        assert len(damage) == 1
        assert "cut short" in damage[0].reason
        assert found == samples[: len(found)]
        assert len(b"".join(samples[: len(found) + 1])) > size or len(found) in (1, 4)


def test_the_library_reads_a_shard_cut_between_samples_in_silence_and_check_does_not(tmp_path):
    path = tmp_path / "cut.tar"
    path.write_bytes(sample_payload([*face_members(0), *face_members(1)]))
    assert len(library_samples(path)) == 2
    with curator.open(path) as records:
        assert len(records) == 2
        assert "record-damaged" in {finding.check for finding in records.check()}


@pytest.mark.parametrize("field", ["jpg", "json", "txt"])
@pytest.mark.parametrize("victim", [0, 2, 5])
def test_a_bad_header_costs_one_sample(tmp_path, victim, field):
    path = write_faces(tmp_path / "a.tar")
    offset = offset_of(path, f"{victim:09d}.{field}") - 500
    flip(path, offset)
    found, (damage,) = numbers(path)
    assert found == [number for number in range(6) if number != victim]
    assert damage.offset <= offset < damage.end


def test_a_sample_that_lost_bytes_is_not_handed_out(tmp_path):
    path = write_faces(tmp_path / "a.tar")
    offset = offset_of(path, "000000002.txt")
    data = path.read_bytes()
    path.write_bytes(data[: offset + 2] + data[offset + 5 :] + bytes(3))
    found, damage = numbers(path)
    assert found == [0, 1, 3, 4, 5]
    assert len(damage) == 1


def test_samples_after_the_end_marker_are_found_and_reported(tmp_path):
    path = tmp_path / "joined.tar"
    path.write_bytes(tar_bytes([*face_members(0), *face_members(1)]) + tar_bytes(face_members(2)))
    found, (damage,) = numbers(path)
    assert found == [0, 1, 2]
    assert "too early" in damage.reason
    with curator.open(path) as records:
        records.export(tmp_path / "mended.tar", skip_damaged=True)
    assert len(library_samples(tmp_path / "mended.tar")) == 3


def test_a_wrong_gzip_checksum_is_reported(tmp_path):
    path = tmp_path / "a.tgz"
    path.write_bytes(gzip.compress(write_faces(tmp_path / "a.tar").read_bytes()))
    flip(path, path.stat().st_size - 6)
    assert "corrupt" in survey(path)[1][0].reason


def test_limits_are_stated(tmp_path, monkeypatch):
    monkeypatch.setattr(walk, "MAX_INFLATED_GAP", 1 << 20)
    path = tmp_path / "bomb.tgz"
    path.write_bytes(gzip.compress(tar_bytes(face_members(0)) + bytes(8 << 20)))
    assert "past the limit" in survey(path)[1][0].reason
    info = tarfile.TarInfo("huge.bin")
    info.size = 1 << 40
    path.write_bytes(gzip.compress(info.tobuf(tarfile.GNU_FORMAT) + bytes(4096)))
    with pytest.raises(CuratorError, match=r"bomb.tgz.*past the limit"):
        survey(path)


def test_pickles_stay_bytes_and_names_lead_nowhere(tmp_path):
    pickled = b"cos\nmkdir\n(V%b\ntR." % bytes(tmp_path / "ran")
    members = [("../out.jpg", photo()), ("../out.pkl", pickled), (f"{tmp_path}/abs.jpg", photo(1))]
    path = write_tar(tmp_path / "set" / "a.tar", members)
    before = listing(tmp_path)
    with curator.open(path) as records:
        assert records[0].features["pkl"].tolist() == [pickled]
        records.export(tmp_path / "voc", format="voc")
    assert {file for file in listing(tmp_path) if tmp_path / "voc" not in file.parents} == set(before)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("names", [["VOC/Annotations/1.xml"], ["db/data.mdb"], ["data_batch_1"]])
def test_an_archive_of_another_dataset_is_refused(tmp_path, names):
    path = write_tar(tmp_path / "set.tar", [(name, b"x") for name in names])
    with pytest.raises(Unrecognised, match="Unpack it first"):
        open_source(path)


@pytest.mark.parametrize("backup", ["backup.tar", "00000.tar", "photos-2024.tgz"])
@pytest.mark.parametrize("subfolder", ["", "v1"])
def test_a_tar_beside_tfrecords_is_passed_over(tmp_path, backup, subfolder):
    folder = tmp_path / "set"
    write_examples(folder / subfolder / "train.tfrecord", [{"x": 1}])
    write_faces(folder / backup)
    assert opened_names(folder) == ["train.tfrecord"]
    assert opened_names(folder / subfolder / "*") == ["train.tfrecord"]


def test_a_tar_beside_photos_is_passed_over(tmp_path):
    folder = write_faces(tmp_path / "set" / "backup.tar").parent
    for number in range(3):
        (folder / f"{number}.jpg").write_bytes(photo(number))
    with open_document([folder]) as document:
        assert document.dataset.imported


def test_shards_open_by_folder_glob_and_range(tmp_path):
    folder = tmp_path / "set"
    names = [write_faces(folder / f"s-{number:03d}.tar", [number]).name for number in range(3)]
    (folder / "README.md").write_text("A set.")
    (folder / "teaser.jpg").write_bytes(photo())
    assert opened_names(folder) == opened_names(folder / "*.tar") == names
    assert opened_names(folder / "s-{001..002}.tar") == names[1:]
    with pytest.raises(CuratorError, match=r"s-003.tar does not exist"):
        opened_names(folder / "s-{000..003}.tar")


@pytest.mark.parametrize(("content", "cause"), [("", "empty"), ("version https://git-lfs.github", "LFS")])
def test_a_broken_numbered_shard_is_never_passed_over(tmp_path, content, cause):
    folder = write_faces(tmp_path / "set" / "00000.tar").parent
    (folder / "00001.tar").write_text(content)
    with pytest.raises(CuratorError, match=f"00001.tar is .*{cause}"):
        opened_names(folder)
    shutil.move(folder / "00001.tar", folder / "code.tar")
    assert opened_names(folder) == ["00000.tar"]
