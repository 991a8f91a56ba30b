"""The command's process, which Ctrl-C must end quietly at any moment."""

import _thread
import gc
import os
import signal
import sys
import threading
from typing import Any

INTERRUPTED = 130
interrupts: list[int] = []


def _interrupt(number: int, _frame: object) -> None:
    interrupts.append(number)
    raise KeyboardInterrupt


def _on_unraisable(lost: Any) -> None:
    """Python drops an exception that is raised in a finaliser or a callback."""
    if lost.exc_type is KeyboardInterrupt:
        again = threading.Timer(0.01, _thread.interrupt_main)
        again.daemon = True
        again.start()
    else:
        sys.__unraisablehook__(lost)


def _on_uncaught(kind: type[BaseException], error: BaseException, frames: Any) -> None:
    """A C extension prints what cut its import short, and then raises another error."""
    if not interrupts or not issubclass(kind, KeyboardInterrupt | ImportError):
        sys.__excepthook__(kind, error, frames)


def main() -> None:
    signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    gc.set_threshold(200_000)  # importing numba makes many objects and no garbage
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # names must come out whole, whatever the locale
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    from ilpbridge.commands.app import app

    sys.unraisablehook, sys.excepthook = _on_unraisable, _on_uncaught
    try:
        signal.signal(signal.SIGINT, _interrupt)
        app(prog_name="ilpbridge")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # only tidying up is left
        gc.freeze()  # or the collector goes through them all again on the way out
