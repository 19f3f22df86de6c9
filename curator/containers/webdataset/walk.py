"""Finding the samples of a shard, one member at a time, and going on after damage."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from curator.containers.source import MAX_RECORD_BYTES, Damage, past_limit
from curator.containers.streams import Stream
from curator.containers.webdataset.keys import described_file, name_in_sample
from curator.containers.webdataset.members import (
    BLOCK,
    END_BYTES,
    ZERO_BLOCK,
    CutShort,
    Member,
    MemberKind,
    find_header,
    read_member,
)
from curator.errors import CuratorError, Malformed
from curator.text import size_text

MAX_INFLATED_GAP = 64 << 20
"""How much a compressed shard may inflate to without holding a member."""
CUT_SHORT = "the shard is cut short, so later samples may be missing"
_EARLY_END = "zeros end the shard too early, so other readers miss what follows"
_GAP_REASON = (
    f"it inflates past the limit of {size_text(MAX_INFLATED_GAP)} with no member, so the rest is not read"
)
_WINDOW = 8 << 10
_SEARCH_WINDOW = 1 << 18


@dataclass
class _Run:
    """Adjacent members with one key."""

    key: str
    start: int
    end: int
    fields: set[str] = field(default_factory=set)
    damage: int | None = None
    """The position in `Walk.damage` of a stretch that may have taken some of its members."""


class Walk:
    """One pass over a shard. A step that fails to read changes nothing, so it can be tried again."""

    def __init__(self, path: Path, stream: Stream, size: int | None) -> None:
        """`size` is None for a compressed shard, whose length is not known."""
        self.at = 0
        self.is_done = False
        self.spans: list[tuple[int, int]] = []
        """The start and end of each sample found. The caller may take them out."""
        self.damage: list[Damage] = []
        self.loose: list[str] = []
        """The names of the files and links that are in no sample."""
        self._path = path
        self._stream = stream
        self._size = size
        self._window = b""
        self._window_start = 0
        self._run: _Run | None = None
        self._mac_file: Member | None = None
        """The last member, if it is a `._` file. It goes with the file that follows."""
        self._passed: list[str] = []
        """Files since the last member of a sample. They are loose unless that sample goes on."""
        self._doubtful: list[_Run] = []
        self._usual_fields: set[str] = set()
        self._follows_damage = False

    def step(self) -> None:
        """Read one member, one damaged stretch, or the end."""
        if self._read(self.at, BLOCK) == ZERO_BLOCK:
            self._pass_zeros()
            return
        try:
            member = read_member(self._read, self.at)
        except CutShort:
            self._end_damaged(self.at, CUT_SHORT)
        except Malformed as error:
            self._resynchronise(self.at + 1, str(error))
        else:
            self._take(member)

    def _read(self, offset: int, size: int) -> bytes:
        """Read through a window, which often holds several small members."""
        skip = offset - self._window_start
        if skip < 0 or skip + size > len(self._window):
            self._window = bytes(self._stream.read_at(offset, max(size, _WINDOW)))
            self._window_start = offset
            skip = 0
        return self._window[skip : skip + size]

    # Sound members

    def _take(self, member: Member) -> None:
        name = name_in_sample(member)
        continued = self._run if self._run and name and name.key == self._run.key else None
        size = member.end - (continued or member).start
        is_cut = self._size is not None and member.end > self._size
        if size > MAX_RECORD_BYTES and not is_cut:
            raise CuratorError(f"Cannot read {self._path}: {past_limit(size)}.")
        if is_cut or (self._size is None and not self._read(member.end - 1, 1)):
            if continued:
                self._run = None
            self._end_damaged((continued or member).start, CUT_SHORT, spares_run=name is not None)
            return
        mac_file = self._mac_file
        self._mac_file = member if name is None and described_file(member) else None
        self.at = member.end
        if name is None:
            if member.kind is not MemberKind.STRUCTURE and self._mac_file is None:
                self._passed.append(member.name)
            return
        if continued is None:
            self._close_run()
            start = mac_file.start if mac_file and described_file(mac_file) == member.name else member.start
            damage = len(self.damage) - 1 if self._follows_damage else None
            continued = self._run = _Run(name.key, start, member.end, damage=damage)
        continued.end = member.end
        continued.fields.add(name.field)
        self._passed = []
        self._follows_damage = False

    def _close_run(self) -> None:
        run = self._run
        self._run = None
        self.loose += self._passed
        self._passed = []
        if run is None:
            return
        if run.damage is not None:
            self._doubtful.append(run)
            return
        self._usual_fields = run.fields
        self._settle_doubtful()
        self.spans.append((run.start, run.end))

    def _settle_doubtful(self) -> None:
        """Keep each sample beside damage that has all the fields of a sound neighbour."""
        for run in self._doubtful:
            assert run.damage is not None
            if run.fields >= self._usual_fields:
                self.spans.append((run.start, run.end))
            else:
                stretch = self.damage[run.damage]
                offset = min(stretch.offset, run.start)
                self.damage[run.damage] = replace(stretch, offset=offset, end=max(stretch.end, run.end))
        self._doubtful = []

    # The end, and damage

    def _pass_zeros(self) -> None:
        """Read to the end of the zeros, which should be the end of the file."""
        at = self.at
        while block := bytes(self._stream.read_at(at, _SEARCH_WINDOW)):
            rest = block.lstrip(b"\0")
            at += len(block) - len(rest)
            if rest:
                self._resynchronise(at, _EARLY_END)
                return
            if self._is_past_gap(at):
                self._end_damaged(self.at, _GAP_REASON)
                return
        if self._stream.fault or at - self.at < END_BYTES or at % BLOCK:
            self._end_damaged(self.at, "the zeros that end the shard are cut short", spares_run=True)
        else:
            self._finish()

    def _resynchronise(self, at: int, reason: str) -> None:
        """Note the damage here, and move to the first header from `at` on."""
        while True:
            block = bytes(self._stream.read_at(at, _SEARCH_WINDOW + BLOCK))
            found = find_header(block)
            if found is not None:
                break
            at += _SEARCH_WINDOW
            if len(block) < _SEARCH_WINDOW + BLOCK or self._is_past_gap(at):
                self._end_damaged(self.at, _GAP_REASON if self._is_past_gap(at) else reason)
                return
        start = self.at
        self.at = at + found
        if (self.at - start) % BLOCK and self._run:  # Its last member has lost or gained bytes.
            start = self._run.start
            self._run = None
        self._note_damage(start, self.at, reason)

    def _is_past_gap(self, at: int) -> bool:
        return self._size is None and at - self.at > MAX_INFLATED_GAP

    def _note_damage(self, start: int, end: int, reason: str, spares_run: bool = False) -> None:
        if self._run and not spares_run:
            self._run.damage = len(self.damage)
        self.damage.append(Damage(self._path, start, end, reason))
        self._close_run()
        self._mac_file = None
        self._follows_damage = True

    def _end_damaged(self, start: int, reason: str, spares_run: bool = False) -> None:
        """`spares_run` says that the last sample is known to be whole."""
        self._note_damage(start, max(self._size or 0, self.at), self._stream.fault or reason, spares_run)
        self._finish()

    def _finish(self) -> None:
        self._close_run()
        self._settle_doubtful()
        self._window = b""
        self.is_done = True
