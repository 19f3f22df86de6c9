"""A worker's program: it runs the tasks that arrive on stdin, and answers on stdout."""

import importlib
import os
import queue
import signal
import sys
import threading
from typing import IO

from curator.errors import CuratorError
from curator.jobs import Progress, protocol
from curator.jobs.protocol import Values

_OUT_OF_MEMORY_WORDS = ("out of memory", "allocate memory", "not enough memory")
_LONGEST_CAUSE = 400


def main(package: str, subject: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl+C too, and ends this process.
    incoming, outgoing = _take_pipes()
    requests = queue.SimpleQueue[Values]()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    sending = threading.Lock()

    def send(message: Values) -> None:
        with sending:
            protocol.send(outgoing, message)

    progress = Progress(lambda fraction: send({"progress": fraction}))
    while True:
        send(_answer(package, subject, requests.get(), progress))


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes to where no library will read or print."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def _listen(incoming: IO[bytes], requests: queue.SimpleQueue[Values]) -> None:
    """Queue the requests. When the parent has gone, stop at once, even in the middle of a task."""
    try:
        while True:
            requests.put(protocol.receive(incoming))
    finally:
        os._exit(1)


def _answer(package: str, subject: str, request: Values, progress: Progress) -> Values:
    module, _, function = request["task"].rpartition(".")
    try:
        task = getattr(importlib.import_module(f"{package}.{module}"), function)
        return {"result": task(progress, **request["arguments"])}
    except CuratorError as error:
        return {"refusal": str(error)}
    except Exception as error:
        return {"refusal": _describe(subject, error)}


def _describe(subject: str, error: Exception) -> str:
    cause = " ".join(str(error).split())[:_LONGEST_CAUSE]
    if isinstance(error, MemoryError) or any(words in cause.lower() for words in _OUT_OF_MEMORY_WORDS):
        return f"The {subject} ran out of memory. No edits were lost. Close other programs, and try again."
    return f"The {subject} failed with {type(error).__name__}: {cause}"


if __name__ == "__main__":
    main(*sys.argv[1:])
