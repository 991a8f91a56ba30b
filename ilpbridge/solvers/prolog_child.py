"""The program of the child process that hosts SWI-Prolog.

It is run by path and imports nothing of ours, so it starts quickly, and the same
from a notebook, a script without a main guard or a worker.
"""

import os
import sys
import threading


def _end_with_parent() -> None:
    # The parent never writes to this pipe, and it closes however the parent ends.
    os.read(_LIFELINE, 1)
    os._exit(1)


if __name__ == "__main__":
    _LIFELINE = int(sys.argv[2])
    threading.Thread(target=_end_with_parent, daemon=True).start()

    from pyswip import Prolog

    for _ in Prolog.query(sys.argv[1], maxresult=1):
        pass
    os._exit(0)
