"""The program of the child process that hosts SWI-Prolog.

It is run by path and imports nothing of ours, so it starts quickly, and the same
from a notebook, a script without a main guard or a worker.
"""

import importlib.util
import os
import sys
import threading


def _end_with_parent() -> None:
    # The parent never writes to this pipe, and it closes however the parent ends.
    os.read(_LIFELINE, 1)
    os._exit(1)


def _run(goal: str) -> None:
    """Importing pyswip would start Prolog with `--nosignals`, and then a deep term is a crash
    instead of an error. So its `core` is loaded alone, and starts Prolog first.
    """
    if package := importlib.util.find_spec("pyswip"):
        sys.modules["pyswip"] = importlib.util.module_from_spec(package)
    from pyswip import core

    arguments = ["./", "-q", *[f"--home={core.SWI_HOME_DIR}"] * bool(core.SWI_HOME_DIR)]
    core.PL_initialise(len(arguments), arguments)
    from pyswip.prolog import Prolog

    for _ in Prolog.query(goal, maxresult=1):
        pass


if __name__ == "__main__":
    _LIFELINE = int(sys.argv[2])
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _run(sys.argv[1])
    os._exit(0)
