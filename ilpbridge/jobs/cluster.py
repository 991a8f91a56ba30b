"""Jobs on the workers of a Dask scheduler, which need share no disk with us."""

import gc
import logging
import threading
import warnings
import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import distributed

from ilpbridge import __version__
from ilpbridge.cores import on_cores
from ilpbridge.diagnostics import IlpError, InputError
from ilpbridge.files import Scratch
from ilpbridge.jobs.local import Work
from ilpbridge.jobs.paths import Paths

_SECONDS_TO_CONNECT = 10


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            self._client = distributed.Client(
                address, timeout=_SECONDS_TO_CONNECT, set_as_default=False
            )
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            problem = f"cannot reach a Dask scheduler at `{address}`: {error}"
            fix = "give the address that `dask scheduler` prints, as in `tcp://HOST:8786`"
            raise InputError("no-scheduler", problem, fix) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    @property
    def n_threads(self) -> int:
        return sum(self._client.nthreads().values())

    def run(
        self,
        files: Sequence[Path],
        prepare: Callable[[], Work],
        items: Mapping[int, Any],
        record: Callable[[int, Any], None],
    ) -> None:
        """The parcel is a task's result. So Dask sends it to each worker once, makes it again if
        it is lost, and has it dropped when we are done or gone.
        """
        if not self.n_threads:
            logging.getLogger("ilpbridge").warning("Waiting for the scheduler to have a worker.")
        client, paths = self._client, Paths(files)
        contents = [zlib.compress(path.read_bytes(), 1) for path in files]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            parcel = client.submit(_Parcel, files, contents, paths.dumps(prepare), pure=False)
            sent = [paths.dumps(item) for item in items.values()]
            futures = client.map(_work, sent, parcel=parcel, version=__version__, pure=False)
        numbers = dict(zip(futures, items, strict=True))
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                is_done, outcome = paths.loads(future.result())
                if not is_done:
                    raise outcome
                record(numbers[future], outcome)
        except distributed.KilledWorker:
            problem, fix = (
                "one job has ended several workers",
                "see their logs; they may lack memory",
            )
            raise IlpError("workers-died", problem, fix) from None
        except distributed.client.FutureCancelledError:
            problem, fix = "the scheduler was lost", "run the command again, and it goes on"
            raise IlpError("no-scheduler", problem, fix) from None
        finally:
            for future in (parcel, *futures):
                future.release()


class _Parcel:
    """Once on a worker, its files are written to a scratch folder, in their own layout."""

    def __init__(self, files: Sequence[Path], contents: Sequence[bytes], prepare: bytes) -> None:
        self._sent, self._own = (files, contents, prepare), threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Parcel, self._sent

    def __del__(self) -> None:
        del self._own
        gc.collect()  # an idle worker would not, and so would keep the task's Prolog running

    def paths(self) -> Paths:
        if not hasattr(self._own, "paths"):
            files, contents, _ = self._sent
            self._own.scratch = scratch = Scratch()
            copies = [scratch.path.joinpath(*path.parts[1:]) for path in files]
            for copy, content in zip(copies, contents, strict=True):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(zlib.decompress(content))
            self._own.paths = Paths(copies)
        return self._own.paths

    def function(self) -> Work:
        if not hasattr(self._own, "function"):
            self._own.function = self.paths().loads(self._sent[2])()
        return self._own.function


def _work(item: bytes, parcel: _Parcel, version: str) -> bytes:
    paths = parcel.paths()
    try:
        if version != __version__:
            problem = f"a worker has ilpbridge {__version__}, and this is {version}"
            raise IlpError("version", problem, "install the same version everywhere")
        with on_cores(1):
            return paths.dumps((True, parcel.function()(paths.loads(item))))
    except IlpError as error:
        return paths.dumps((False, error))
