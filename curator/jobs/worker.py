"""A process for libraries that may crash or hang. It holds no document, so its death costs no edits."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, Self

from curator.errors import CuratorError, explaining
from curator.jobs import SILENT, Progress, protocol
from curator.jobs.protocol import Values

_POLL_SECONDS = 0.05
_EXIT_SECONDS = 5
_LOG_TAIL_BYTES = 2000


class WorkerDied(CuratorError):
    """The worker ended in the middle of a task. The next call starts another."""


class TaskProcess:
    """Runs tasks one at a time, for any thread. The process starts with the first."""

    def __init__(self, package: str, subject: str) -> None:
        """The tasks are functions in `package`. `subject` is what messages call them, such as "model"."""
        self._package = package
        self._subject = subject
        self._turn = threading.Lock()
        self._process: _Process | None = None

    def call(self, task: str, progress: Progress = SILENT, /, **arguments: Any) -> Values:
        """Run a task, named as "module.function", and wait for its result.

        Cancelling ends the process, and the next call starts another.
        """
        while not self._turn.acquire(timeout=_POLL_SECONDS):
            progress.check()
        try:
            progress.check()
            reply = self._exchange({"task": task, "arguments": arguments}, progress)
        finally:
            self._turn.release()
        if "refusal" in reply:
            raise CuratorError(reply["refusal"])
        result: Values = reply["result"]
        return result

    def close(self) -> None:
        """End the process and free its memory. A call that is under way raises `WorkerDied`."""
        process, self._process = self._process, None
        if process:
            process.end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _exchange(self, request: Values, progress: Progress) -> Values:
        if self._process and not self._process.is_alive:
            self.close()
        process = self._process = self._process or _Process(self._package, self._subject)
        try:
            return process.exchange(request, progress)
        except BaseException:  # Its reply would otherwise answer the next call.
            self.close()
            raise


class _Process:
    """One run of `curator.jobs.serve`, and its pipes."""

    def __init__(self, package: str, subject: str) -> None:
        self._subject = subject
        self._fraction = 0.0
        with explaining(f"start the {subject}'s process"):
            self._log = tempfile.TemporaryFile()  # noqa: SIM115
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", "curator.jobs.serve", package, subject],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def exchange(self, request: Values, progress: Progress) -> Values:
        """Send a request and return the reply. The pipes block, so another thread works them."""
        self._fraction = 0.0
        with ThreadPoolExecutor(1, "curator-worker") as pool:
            reply = pool.submit(self._converse, request)
            try:
                while not wait([reply], _POLL_SECONDS).done:
                    progress.update(self._fraction)
            except BaseException:
                self._child.kill()
                raise
        return reply.result()

    def end(self) -> None:
        self._child.kill()
        self._child.wait()
        for stream in (self._child.stdin, self._child.stdout, self._log):
            with suppress(OSError):
                if stream:
                    stream.close()

    def _converse(self, request: Values) -> Values:
        assert self._child.stdin and self._child.stdout
        try:
            protocol.send(self._child.stdin, request)
            while "progress" in (message := protocol.receive(self._child.stdout)):
                self._fraction = message["progress"]
        except (EOFError, OSError, ValueError) as error:  # A closed pipe raises ValueError.
            cause = self._cause_of_death()
            raise WorkerDied(f"The {self._subject}'s process {cause}. No edits were lost.") from error
        return message

    def _cause_of_death(self) -> str:
        try:
            status = self._child.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return "stopped answering"
        if status == -getattr(signal, "SIGKILL", 9):
            return "was killed, as happens when the machine runs out of memory"
        cause = f"crashed ({signal.strsignal(-status)})" if status < 0 else f"ended with status {status}"
        last_words = self._last_line()
        return f"{cause}, after saying “{last_words}”" if last_words else cause

    def _last_line(self) -> str:
        with suppress(OSError, ValueError):
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES, 0))
            return self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
        return ""
