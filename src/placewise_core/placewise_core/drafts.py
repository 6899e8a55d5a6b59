"""Writes a file or a folder whole or not at all, and for one process at a time.

Each output has a hidden workspace beside it, which holds its lock and its draft. The kernel drops the lock
of a process that is killed, so a workspace that can be locked is abandoned.
"""

import errno
import fcntl
import math
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from placewise_core.errors import FileError

WORKSPACE_SUFFIX, LOCK, DRAFT = ".placewise-draft", "lock", "draft"
PATIENCE_SECONDS = 0.5  # another process may only be clearing an abandoned workspace
OUT_OF_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_claimed: set[Path] = set()


def check_writable(path: Path) -> None:
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if not os.access(nearest, os.W_OK) or (nearest != path and not nearest.is_dir()):
        raise FileError(path, "cannot be written")


def is_stream(path: Path) -> bool:
    """A device or a pipe is written in place."""
    return path.exists() and not (path.is_file() or path.is_dir())


@contextmanager
def claiming(path: Path, waits: bool = False) -> Iterator[Path]:
    """Locks `path` against other processes and gives its workspace. Claims may be nested."""
    target = path.resolve()
    workspace = target.with_name(f".{target.name}{WORKSPACE_SUFFIX}")
    if workspace in _claimed:
        yield workspace
        return
    check_writable(path)
    deadline = time.monotonic() + (math.inf if waits else PATIENCE_SECONDS)
    _clear_abandoned(target.parent)
    with naming_full_disk(path):
        while not (lock := _lock(workspace)):
            if time.monotonic() > deadline:
                raise FileError(path, "another command is writing it; try again when that has ended")
            time.sleep(0.05)
    _claimed.add(workspace)
    try:
        yield workspace
    finally:
        _claimed.remove(workspace)
        with lock:
            _remove(workspace)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write as a file or a folder. It takes the place of `path` only if the block succeeds."""
    if is_stream(path):
        with naming_full_disk(path):
            yield path
        return
    with claiming(path) as workspace, naming_full_disk(path):
        target = path.resolve()
        shutil.rmtree(workspace / DRAFT, ignore_errors=True)
        (workspace / DRAFT).mkdir()
        yield (draft := workspace / DRAFT / target.name)
        if target.exists():
            shutil.copymode(target, draft)
        for written in (*draft.rglob("*"), draft):
            _sync(written)
        draft.replace(target)
        with suppress(OSError):  # some file systems cannot sync a folder
            _sync(target.parent)


@contextmanager
def naming_full_disk(path: Path) -> Iterator[None]:
    """Libraries report a full disk in their own ways, and under the names of their temporary files."""
    try:
        yield
    except Exception as error:
        if isinstance(error, FileError) or not (cause := lack_of_space(error)):
            raise
        raise FileError(path, f"cannot be written: {cause}") from error


def lack_of_space(error: BaseException | None) -> str:
    """The system's words for it, if that is behind the error."""
    while error:
        for number in OUT_OF_SPACE:
            if os.strerror(number) in str(error):
                return os.strerror(number).lower()
        if any(words in str(error) for words in ("disk is full", "disk I/O error")):  # SQLite's
            return "the disk is full or failing"
        error = error.__cause__ or error.__context__
    return ""


def _lock(workspace: Path) -> BinaryIO | None:
    """None if another process holds the workspace, or has just removed it."""
    try:
        workspace.mkdir(parents=True, exist_ok=True)
        lock = (workspace / LOCK).open("ab")
    except FileNotFoundError:
        return None
    with suppress(BlockingIOError, FileNotFoundError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.path.samestat(os.fstat(lock.fileno()), (workspace / LOCK).stat()):
            return lock
    lock.close()
    return None


def _remove(workspace: Path) -> None:
    """The lock goes last, since the next process may start as soon as it has gone."""
    shutil.rmtree(workspace / DRAFT, ignore_errors=True)
    with suppress(OSError):
        (workspace / LOCK).unlink()
        workspace.rmdir()


def _clear_abandoned(folder: Path) -> None:
    for workspace in folder.glob(f".*{WORKSPACE_SUFFIX}"):
        with suppress(OSError):  # it may be another user's
            if lock := _lock(workspace):
                with lock:
                    _remove(workspace)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
