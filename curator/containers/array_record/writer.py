"""Writing an ArrayRecord file."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from curator.containers.array_record import library
from curator.containers.source import Form
from curator.containers.writer import Writer
from curator.syncing import sync_path

_USUAL_OPTIONS = "group_size:1"
"""One record to a chunk, as TensorFlow Datasets writes and Grain asks."""


class ArrayRecordWriter(Writer):
    """Writes with the options of the file that the form came from."""

    def __init__(self, path: Path, form: Form) -> None:
        super().__init__(path, form)
        with _failing_as_os_error():
            self._writer = library.open_writer(path, str(form.options or _USUAL_OPTIONS))

    def write(self, payload: bytes, key: bytes | None = None) -> None:
        with _failing_as_os_error():
            self._writer.write(payload)
        self.count += 1

    def _finish(self) -> None:
        with _failing_as_os_error():
            self._writer.close()
        sync_path(self.path)

    def _close(self) -> None:
        with suppress(RuntimeError):
            self._writer.close()


@contextmanager
def _failing_as_os_error() -> Iterator[None]:
    """Report a full disk and the like as every other writer does."""
    try:
        yield
    except (RuntimeError, ValueError) as error:
        raise OSError(str(error)) from error
