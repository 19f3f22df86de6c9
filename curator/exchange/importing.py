"""An annotation set as a cached file of records, which then opens like any other."""

import filecmp
import hashlib
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from curator.containers import DEFAULT_CONTAINER, ONE_RECORD_CONTAINER, create, open_source
from curator.dataset import Dataset, Imported
from curator.errors import CuratorError, explaining
from curator.exchange.cache import CacheSlot, Manifest, is_current
from curator.exchange.entries import AnnotationSet
from curator.exchange.examples import Examples
from curator.exchange.recognition import expand_paths, recognise
from curator.exchange.survey import MISSING, Survey
from curator.geometry import Instance
from curator.jobs import SILENT, Progress
from curator.layouts.label_maps import label_map_text
from curator.messages import encode_example
from curator.text import collecting_guesses, counted, report_guess, size_text

_GUESSES_NAMED = 3


def import_set(
    paths: Sequence[str | Path], label_map: Path | None = None, progress: Progress = SILENT
) -> tuple[Dataset, Path | None] | None:
    """Import or reopen a set. Returns its dataset and label map, or None if the paths are no set."""
    named = expand_paths(paths)
    slot = CacheSlot(named, label_map)
    manifest = slot.manifest()
    if manifest is None or not is_current(manifest, progress.part(0, 0.05)):
        survey = Survey(progress.part(0.05, 0.3), label_map)
        with collecting_guesses() as guesses:
            manifest = _refresh(named, slot, survey, guesses, progress.part(0.3, 1))
    if manifest is None:
        return None
    for guess in manifest.guesses or ():
        report_guess(guess)
    imported = Imported(tuple(named), manifest.title, tuple(manifest.notes), tuple(manifest.inputs))
    dataset = Dataset([open_source(slot.records)], imported=imported)
    return dataset, slot.label_map if slot.label_map.exists() else None


def _refresh(
    paths: list[Path], slot: CacheSlot, survey: Survey, guesses: list[str], progress: Progress
) -> Manifest | None:
    """Read the set again. `guesses` fills meanwhile, and is kept so that every opening can repeat them."""
    if (recognised := recognise(paths, survey)) is None:
        return None
    reader, files = recognised
    with explaining(f"import {paths[0]}"):
        found = reader.read(files, survey)
        if isinstance(found, AnnotationSet):
            if not found.entries:
                raise CuratorError(_why_empty(paths[0], survey))
            _note_unused_images(found, survey)
        digest, size = _measure(found, survey)
        with _lock_slot(slot, progress):
            manifest = slot.manifest()
            if manifest is None or manifest.digest != digest:
                slot.make_room()
                if size > (free := shutil.disk_usage(slot.folder).free):
                    raise CuratorError(
                        f"Importing {paths[0]} needs {size_text(size)} in {slot.folder.parent}, "
                        f"where {size_text(free)} are free."
                    )
                _write(found, paths[0], slot, survey, progress)
                manifest = Manifest(reader.title, survey.notes(), digest, slot.outputs(), {})
            manifest = replace(manifest, inputs=survey.stamps, guesses=_abridge(guesses))
            slot.store(manifest)
    return manifest


def _abridge(guesses: list[str]) -> list[str]:
    more = len(guesses) - _GUESSES_NAMED
    if more <= 0:
        return list(guesses)
    return [*guesses[:_GUESSES_NAMED], f"The encoding of {counted(more, 'more file')} was guessed too."]


def _note_unused_images(found: AnnotationSet, survey: Survey) -> None:
    used = {entry.image for entry in found.entries}
    for folder in survey.folders:
        for image in survey.images(folder):
            if image not in used:
                survey.note(
                    "Images that no annotation names were left out", image.relative_to(folder).as_posix()
                )


def _measure(found: AnnotationSet | bytes, survey: Survey) -> tuple[str, int]:
    """A digest of the set, and the bytes that its images take."""
    if isinstance(found, bytes):
        return hashlib.sha256(found).hexdigest(), len(found)
    digest = hashlib.sha256(ascii((replace(found, entries=[]), survey.notes())).encode())
    size = 0
    for entry in found.entries:
        survey.progress.check()
        image = entry.image
        stamp = survey.stamps[str(survey.watch(image))] if isinstance(image, Path) else [len(image)]
        digest.update(ascii((replace(entry, instances=[]), stamp)).encode())
        for instance in entry.instances:
            digest.update(_instance_bytes(instance))
        size += sum(stamp[:1])
    return digest.hexdigest(), size


def _instance_bytes(instance: Instance) -> bytes:
    """All that an object holds. An array's `repr` would round its values."""
    points = instance.keypoints
    landmarks = points and (points.points.tobytes().hex(), points.visibility.tobytes().hex())
    return ascii((instance.box, landmarks, instance.class_id, instance.name, instance.attributes)).encode()


@contextmanager
def _lock_slot(slot: CacheSlot, progress: Progress) -> Iterator[None]:
    """Wait for the slot's lock, and hold it. Another window may be importing the same set."""
    slot.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(slot.folder / "lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.1)
        except Timeout:
            progress.check()
    try:
        yield
    finally:
        lock.release()


def _write(
    found: AnnotationSet | bytes, path: Path, slot: CacheSlot, survey: Survey, progress: Progress
) -> None:
    """Write the set's records and label map into its slot."""
    staged = slot.folder / "staged"
    names = {}
    container = ONE_RECORD_CONTAINER if isinstance(found, bytes) else DEFAULT_CONTAINER
    try:
        with create(staged, container.new_form()) as writer:
            if isinstance(found, bytes):
                writer.write(found)
            else:
                examples = Examples(found, survey)
                names = {id_: name.encode(errors="replace").decode() for id_, name in examples.names.items()}
                for record in examples.records(progress):
                    writer.write(encode_example(record))
        if not writer.count:
            raise CuratorError(_why_empty(path, survey))
        # A new mode or time of a photo changes no record. Keeping the file keeps its unsaved edits valid.
        filecmp.clear_cache()
        if not slot.records.is_file() or not filecmp.cmp(staged, slot.records, shallow=False):
            _replace_records(slot, staged)
    finally:
        staged.unlink(missing_ok=True)
    slot.label_map.unlink(missing_ok=True)
    if names:
        slot.label_map.write_text(label_map_text(names), "utf-8")


def _replace_records(slot: CacheSlot, staged: Path) -> None:
    """Put the staged records in place.

    Windows replaces no file that a window has open, but lets it be renamed and then deleted.
    """
    try:
        staged.replace(slot.records)
    except PermissionError:
        slot.records.rename(slot.folder / f"outdated-{uuid.uuid4().hex}")
        staged.replace(slot.records)
    for outdated in slot.folder.glob("outdated-*"):
        with suppress(OSError):
            outdated.unlink()


def _why_empty(path: Path, survey: Survey) -> str:
    if missing := survey.remarks.get(MISSING):
        return (
            f"{path} names {counted(len(set(missing)), 'image')}, such as “{missing[0]}”, "
            "and none was found. Put them beside it, or in a folder called “images” beside it or above it."
        )
    return " ".join([f"{path} holds no images that can be imported.", *survey.notes()])
