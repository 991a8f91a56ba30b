"""The user's editor."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from ilpbridge.diagnostics import InputError


def run_editor(path: Path) -> None:
    """No shell is involved, so the file's name stays a name."""
    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or "vi"
    fix = "set VISUAL or EDITOR to a command that waits for the file to be closed"
    piped = None if sys.stdin and sys.stdin.isatty() else subprocess.DEVNULL  # it holds the script
    previous = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the editor's
    try:
        status = subprocess.call([*shlex.split(editor), path.absolute()], stdin=piped)
    except (OSError, ValueError) as error:
        cause = str(getattr(error, "strerror", error)).lower()
        raise InputError("editor", f"cannot run the editor `{editor}`: {cause}", fix) from None
    finally:
        signal.signal(signal.SIGINT, previous)
    if status:
        raise InputError("editor", f"the editor `{editor}` ended with status {status}", fix)
