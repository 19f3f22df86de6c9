"""Dragon's LMDBs. Its reader seeks by position, so keys must have no gaps and `size` must be true."""

from curator.containers import Source, Writer, container_of

_NOTES = [b"size", b"zfill"]


def note_count(source: Source) -> int:
    """How many of a source's last entries are Dragon's notes."""
    last_keys = [source.key(number) for number in range(max(len(source) - len(_NOTES), 0), len(source))]
    return len(_NOTES) if last_keys == _NOTES else 0


def keeping_positions(source: Source, writer: Writer) -> Writer:
    """`writer` itself, unless it is to receive the records of such a database."""
    return _Renumbering(writer) if note_count(source) and container_of(writer.form).keyed else writer


class _Renumbering(Writer):
    """Passes records on to a writer that its owner finishes and closes."""

    def __init__(self, writer: Writer) -> None:
        super().__init__(writer.path, writer.form)
        self._writer = writer

    def write(self, payload: bytes, key: bytes | None = None) -> None:
        if key is not None and key.isdigit():
            key = str(self.count).zfill(len(key)).encode()
            self.count += 1
        elif key == b"size":  # Digits sort first, so all of them have been counted.
            payload = str(self.count).encode()
        self._writer.write(payload, key)

    def _finish(self) -> None:
        """Nothing is held back."""

    def _close(self) -> None:
        """Nothing is held open."""
