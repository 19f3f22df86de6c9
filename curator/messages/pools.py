"""Descriptors in a pool of their own, where their names cannot clash with TensorFlow's or ours."""

from collections.abc import Iterable

from google.protobuf.descriptor import Descriptor, FileDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool

from curator.errors import CuratorError


def build_pool(files: Iterable[FileDescriptorProto]) -> DescriptorPool:
    """Add the files to a new pool, each after those that it imports."""
    pool = DescriptorPool()
    waiting = {file.name: file for file in files}
    added = set[str]()
    while waiting:
        ready = [file for file in waiting.values() if added.issuperset(file.dependency)]
        if not ready:
            lacking = {name for file in waiting.values() for name in file.dependency} - added
            name = min(lacking - waiting.keys() or lacking)
            raise CuratorError(f"it imports “{name}”, which it lacks. Compile it with --include_imports.")
        for file in ready:
            try:
                pool.AddSerializedFile(file.SerializeToString())
            except (TypeError, ValueError) as error:
                raise CuratorError(f"its definitions are not valid ({error}).") from error
            added.add(waiting.pop(file.name).name)
    return pool


def pack(descriptor: Descriptor) -> tuple[str, list[bytes]]:
    """Turn a descriptor into plain values that can be sent to another process."""
    files: dict[str, bytes] = {}
    waiting: list[FileDescriptor] = [descriptor.file]
    while waiting:
        file = waiting.pop()
        if file.name not in files:
            files[file.name] = file.serialized_pb
            waiting += file.dependencies
    return descriptor.full_name, list(files.values())


def unpack(name: str, files: list[bytes]) -> Descriptor:
    """Make a descriptor again from what `pack` gave."""
    pool = build_pool(map(FileDescriptorProto.FromString, files))
    descriptor: Descriptor = pool.FindMessageTypeByName(name)
    return descriptor
