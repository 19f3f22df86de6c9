"""Finishing the saves that a dead process left half done, or refusing the data that they left mixed."""

import time
from collections.abc import Sequence
from pathlib import Path

from curator.dataset.save_markers import SaveMarker, listed_saves, markers_at
from curator.errors import CuratorError
from curator.remote import is_remote
from curator.save.notes import NOTE_NAME, SaveNote
from curator.save.places import staging_name
from curator.save.renames import Overtaken
from curator.save.staging import Staging

_PATIENCE_SECONDS = 10


def finish_interrupted(opening: Sequence[Path] = ()) -> None:
    """Finish committed saves and discard the others. A failure matters only to the dataset that it is in."""
    for marker in markers_at(opening):
        _finish_marked(marker)
    places = [path.resolve() for path in opening if not is_remote(path)]
    for path in listed_saves():
        note = SaveNote.read(path)
        if note is None or not _is_reachable(note):
            continue
        targets = [move.target for move in note.moves or []]
        staging = Staging(path.stem)
        try:
            if staging.claim(note) and SaveNote.read(path) == note:
                staging.resume(note)
        except CuratorError:
            if any(target.is_relative_to(place.parent) for target in targets for place in places):
                raise
        finally:
            staging.release()


def _is_reachable(note: SaveNote) -> bool:
    """Tell whether its folders are where they were, and not renamed or on a drive that is not mounted."""
    return all(path.exists() for path in (*note.marked, *(folder.parent for folder in note.folders)))


def _finish_marked(marker: SaveMarker) -> None:
    """Finish the save from what lies beside the data. If its process still runs, wait for that."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        note = _note_for(marker)
        if not marker.path.exists():
            return
        if note is None:
            name = staging_name(marker.save_id)
            raise CuratorError(
                _refusal(
                    marker,
                    f"The rest of it is in a hidden folder, {name}, which lay beside this folder. "
                    "Open the data where it was saved, or put that folder beside this one.",
                )
            )
        staging = Staging(marker.save_id)
        try:
            if staging.claim(note):
                if marker.path.exists():
                    staging.resume(note, may_have_moved=True)
                return
        except Overtaken as error:
            raise Overtaken(_refusal(marker, str(error))) from error
        finally:
            staging.release()
        if time.monotonic() > deadline:
            raise CuratorError(
                f"Another Curator is saving to {marker.folder}. Try again when it has finished."
            )
        time.sleep(0.05)


def _note_for(marker: SaveMarker) -> SaveNote | None:
    """Find the note of the marker's save, with today's paths. A copy of the folder must not use it up."""
    for parent in (marker.folder, *marker.folder.parents):
        staging_folder = parent / staging_name(marker.save_id)
        note = SaveNote.read(staging_folder / NOTE_NAME)
        if note is None or marker.position >= len(note.marked):
            continue
        original = SaveMarker(note.marked[marker.position], marker.save_id, marker.position)
        is_copy = original.path.exists() and not original.folder.samefile(marker.folder)
        if is_copy and note.here and note.here.exists() and note.here.samefile(staging_folder):
            return None
        return note.relocate(staging_folder, marker)
    return None


def _refusal(marker: SaveMarker, cause: str) -> str:
    return (
        f"A save to {marker.folder} was interrupted, so its files may be a mix of old and new. {cause} "
        f"To use the files as they are, delete {marker.path}."
    )
