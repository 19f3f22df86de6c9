"""The user's own message types, from a .proto file or a descriptor set."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from google.protobuf.descriptor import Descriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.message import DecodeError

from curator import wire
from curator.errors import CuratorError, Malformed, Remedy, explaining, naming, require_file
from curator.messages.described import Described, declaration_of
from curator.messages.message import Message
from curator.messages.pools import build_pool
from curator.messages.registry import named_message
from curator.text import read_bytes, read_text

MAX_SCHEMA_BYTES = 16 << 20
_PROTOC_SECONDS = 30
_CLEAN_COPY = "schema given.proto"
_COMPLAINT = re.compile(r"^(?P<file>.+?):(?P<line>\d+):\d+: (?!warning)(?P<cause>.+)$", re.MULTILINE)


def load_schema(path: Path) -> list[Described]:
    """Read every message that the file defines or imports, its own first."""
    with explaining(f"read {path}"):
        require_file(path)
        descriptors = _descriptor_set(read_bytes(path, MAX_SCHEMA_BYTES)) or _compile(path)
    files = descriptors.file
    with naming(path):
        pool = build_pool(files)
    own = [file.name for file in reversed(files) if not file.name.startswith("google/protobuf/")]
    tops = [top for name in own for top in pool.FindFileByName(name).message_types_by_name.values()]
    if not tops:
        raise CuratorError(f"{path} defines no message.")
    return [Described(descriptor) for descriptor in _with_nested(tops)]


def best_fit(messages: Sequence[Described], payloads: Sequence[bytes]) -> Described | None:
    """Return the message that explains most fields, at any depth. None if each leaves more unexplained."""
    scores = [sum(_score(message.descriptor, payload) for payload in payloads) for message in messages]
    if not scores or (max(scores) <= 0 and any(payloads)):
        return None
    return messages[scores.index(max(scores))]


def choose_message(payloads: Sequence[bytes], proto: Path | None, name: str | None) -> Message:
    """Return the message that the user asked for: one from their schema, or else a built-in one."""
    if proto is None:
        return named_message(name or "", payloads)
    messages = load_schema(proto)
    named = [each for each in messages if name in (None, each.descriptor.full_name, each.descriptor.name)]
    if not named:
        names = ", ".join(each.descriptor.full_name for each in messages[:30])
        raise CuratorError(f"{proto} has no message “{name}”. It has {names}.")
    best = best_fit(named, payloads)
    if best is None and name is None:
        raise CuratorError(
            f"No message in {proto} fits these records. Name one.", remedy=Remedy.CHOOSE_MESSAGE
        )
    return best or named[0]


def imported_files(proto: Path, message: Message) -> list[Path]:
    """The files that compiling `proto` read besides itself. `message` is any that it gave."""
    if not isinstance(message, Described):
        return []
    try:
        waiting = list(message.descriptor.file.pool.FindFileByName(_CLEAN_COPY).dependencies)
    except KeyError:  # It was a descriptor set, which holds its imports.
        return []
    names = set()
    while waiting:
        file = waiting.pop()
        if file.name not in names:
            names.add(file.name)
            waiting += file.dependencies
    paths = []
    for name in sorted(names):
        candidates = (root / name for root in proto.absolute().parents)
        paths += [path for path in candidates if path.is_file()][:1]  # The nearest, as protoc takes.
    return paths


def _descriptor_set(data: bytes) -> FileDescriptorSet | None:
    try:
        found = FileDescriptorSet.FromString(data)
    except DecodeError:
        return None
    names = [name for file in found.file for name in (file.name, *file.dependency)]
    is_set = all(isinstance(name, str) for name in names) and any(file.message_type for file in found.file)
    return found if is_set else None


def _compile(path: Path) -> FileDescriptorSet:
    """Compile a clean copy, since protoc reads only UTF-8. Imports are sought in every folder above."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, _CLEAN_COPY)
        out = Path(folder, "descriptors")
        source.write_text(read_text(path), encoding="utf-8")
        roots = [f"-I{root}" for root in (folder, *path.absolute().parents)]
        command = [sys.executable, "-P", "-m", "grpc_tools.protoc", *roots, "--include_imports", f"-o{out}"]
        try:
            result = subprocess.run([*command, source], capture_output=True, timeout=_PROTOC_SECONDS)
        except subprocess.TimeoutExpired:
            raise CuratorError(f"{path} took more than {_PROTOC_SECONDS} seconds to compile.") from None
        if not result.returncode:
            return FileDescriptorSet.FromString(out.read_bytes())
        errors = result.stderr.decode(errors="replace").replace(str(source), str(path))
    if complaint := _COMPLAINT.search(errors.replace(source.name, str(path))):
        raise CuratorError(f"{complaint['file']}, line {complaint['line']}: {complaint['cause'].strip()}")
    last_line = errors.strip().rpartition("\n")[2]
    raise CuratorError(f"{path} is not a .proto file or a descriptor set. {last_line}".strip())


def _with_nested(descriptors: Iterable[Descriptor]) -> Iterator[Descriptor]:
    for descriptor in descriptors:
        if not descriptor.GetOptions().map_entry:
            yield descriptor
            yield from _with_nested(descriptor.nested_types)


def _score(descriptor: Descriptor, data: bytes, depth: int = 0) -> int:
    """The fields that the descriptor explains, less those that it does not."""
    try:
        fields = list(wire.fields(data))
    except Malformed:
        return -2
    score = 0
    for field in fields:
        known = declaration_of(descriptor, field)
        score += 1 if known else -1
        if known and known.message_type and depth < wire.MAX_NESTING:
            score += _score(known.message_type, field.value(data), depth + 1)
    return score
