"""A local worker, and the keeper that sees to it that no tool outlives the sweep.

A SIGKILL cannot be handled, so somebody else must notice it. The keeper is the worker's parent and adopts
its orphans: it kills them all when the worker dies, or when the sweep's end of a pipe closes. The worker
watches the keeper through another pipe, and does the same for it.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import pickle
import shutil
import sys
import tempfile
import threading
import time
from typing import NoReturn

import psutil

from dse.errors import DseError

_PR_SET_CHILD_SUBREAPER = 36
_CLEAN_UP_S = 5


def _adopt_orphans() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _kill_descendants() -> bool:
    """Whether any was still alive."""
    killed = False
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE:
                process.kill()
                killed = True
    return killed


def _clean_up_and_exit(scratch: str) -> NoReturn:
    deadline = time.monotonic() + _CLEAN_UP_S
    while _kill_descendants() and time.monotonic() < deadline:
        time.sleep(0.01)
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def _exit_when_closed(pipe: int, scratch: str) -> None:
    def watch() -> None:
        os.read(pipe, 1)
        _clean_up_and_exit(scratch)

    threading.Thread(target=watch, daemon=True).start()


def _serve(requests: int, replies: int) -> None:
    """Call each pickled callable, and reply with (result, error, this process's memory)."""
    with open(requests, "rb") as incoming, open(replies, "wb") as outgoing:
        while True:
            request = pickle.load(incoming)
            try:
                reply = pickle.loads(request)(), None
            except DseError as error:
                reply = None, error
            except Exception as error:
                reply = None, DseError(f"a worker failed: {type(error).__name__}: {error}")
            pickle.dump((*reply, psutil.Process().memory_info().rss), outgoing)
            outgoing.flush()


def keep(requests: int, replies: int, scratch: str) -> NoReturn:
    """The keeper's life. Its standard input is the pipe that the sweep holds open."""
    os.environ["TMPDIR"] = tempfile.tempdir = scratch
    keeper_gone, keeper_alive = os.pipe()
    worker = os.fork()
    try:
        _adopt_orphans()
        if worker:
            os.close(requests)
            os.close(replies)
            _exit_when_closed(0, scratch)
            while os.wait()[0] != worker:
                pass
        else:
            os.close(keeper_alive)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.set_inheritable(requests, False)
            os.set_inheritable(replies, False)
            _exit_when_closed(keeper_gone, scratch)
            _serve(requests, replies)
    finally:
        _clean_up_and_exit(scratch)
