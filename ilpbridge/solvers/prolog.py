"""SWI-Prolog in a supervised child process.

Each task gets a process of its own. So nothing leaks between tasks, threads may
each use theirs, and a user's program that crashes or hangs can be killed.
"""

import contextlib
import math
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
import weakref
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

from ilpbridge.clock import Clock, StoppedError
from ilpbridge.cores import is_alone
from ilpbridge.diagnostics import Diagnostic, InputError, Place, SolverError
from ilpbridge.limits import MAX_LINE
from ilpbridge.logic.terms import Compound, String, Term, Var, decode, encode
from ilpbridge.solvers.fact_cache import stretches_of

_POLL_SECONDS = 0.02
_SECONDS_TO_YIELD = 0.2
_PIPE_BYTES = 1 << 16


def place_from(term: Any) -> Place | None:
    if not isinstance(term, Compound):
        return None
    path, line, column = (str(arg) for arg in term.args)
    return Place(Path(path), int(line), int(column))


class Prolog:
    """A connection to the loop in `prolog/server.pl`.

    `inferences` totals the work of all requests, `n_numbers` counts the numbers
    interned, and `notices` collects what Prolog has for the user. Without `trust`, the
    user's program is kept from what `prolog/trust.pl` lists.
    """

    def __init__(
        self, on_notice: Callable[[Diagnostic], None], clock: Clock, *, trust: bool = False
    ) -> None:
        self.notices: list[Diagnostic] = []
        self._on_notice = on_notice
        self.clock = clock
        self.unseen: Path | None = None  # a folder that messages do not point into
        self.inferences = 0
        self.n_numbers = 0
        self._answered = self._may_be_saving = False
        (child_in, requests), (replies, child_out), (watched, lifeline) = (
            os.pipe() for _ in range(3)
        )
        self._requests = os.fdopen(requests, "wb")
        self._replies = os.fdopen(replies, "rb", buffering=0)
        self._unread, self._give_up_at = bytearray(), math.inf
        self._pieces: list[NDArray[np.int32]] = []
        self._awaited: tuple[str, list[Any]] | None = None
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `close`
        self._process = subprocess.Popen(
            [sys.executable, "-P", *_child_arguments(child_in, child_out, trust), str(watched)],
            stdin=subprocess.DEVNULL,
            stdout=2,  # what the user's program prints must not mix with our results
            stderr=self._log,
            pass_fds=(child_in, child_out, watched),
            start_new_session=True,  # Ctrl-C is ours to handle
            env={**os.environ, "LC_ALL": "C.UTF-8"},
        )
        for descriptor in (child_in, child_out, watched):
            os.close(descriptor)
        self._poll = select.poll()
        self._poll.register(replies)
        streams = (self._requests, self._replies, self._log, os.fdopen(lifeline, "wb"))
        self.close = weakref.finalize(self, _shut_down, self._process, streams)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def placed(self, diagnostic: Diagnostic) -> Diagnostic:
        place = diagnostic.place
        is_unseen = place and self.unseen and place.path.is_relative_to(self.unseen)
        return replace(diagnostic, place=None) if is_unseen else diagnostic

    def notify(self, diagnostic: Diagnostic) -> None:
        diagnostic = self.placed(diagnostic)
        if diagnostic not in self.notices:
            self.notices.append(diagnostic)
            self._on_notice(diagnostic)

    def wait_until_ready(self) -> None:
        """Until its first reply, Prolog cannot be interrupted."""
        self.ask("example_count")

    @property
    def alive(self) -> bool:
        return self.close.alive

    def ask(self, name: str, *args: Term) -> Any:
        """Call a predicate with one more argument, and return that argument."""
        return self.run(name, *args, Var())

    def parse(self, name: str, text: str, path: Path) -> Any:
        """Ask about a file's text, which is not sent if one of its clauses is too long."""
        if len(text) > MAX_LINE:
            self.run("check_clause_lengths", str(path), "utf8")
        return self.ask(name, String(text), str(path))

    def run(self, name: str, *args: Term) -> Any:
        with self._talking():
            self._begin(name, args)
            return self._reply(name)

    def ask_ahead(self, name: str, *args: Term) -> Callable[[], Any]:
        """Have Prolog answer while we do other work. Call the result to get the answer."""
        answers: list[Any] = []

        def answer() -> Any:
            with self._talking():
                self._catch_up()
            return answers[0]

        with self._talking():
            self._begin(name, (*args, Var()))
            self._awaited = name, answers
        if is_alone():
            answer()
        return answer

    @contextlib.contextmanager
    def _talking(self) -> Iterator[None]:
        self.clock.check()
        if not self.alive:
            raise StoppedError
        try:
            yield
        except BrokenPipeError:
            raise self._death() from None
        except KeyboardInterrupt:
            self.close()  # or this request's reply would be taken for the next one's
            raise

    def _begin(self, name: str, args: tuple[Term, ...]) -> None:
        self._catch_up()
        self._send(Compound(name, args))

    def _catch_up(self) -> None:
        if self._awaited:
            (name, answers), self._awaited = self._awaited, None
            answers.append(self._reply(name))

    def _reply(self, name: str) -> Any:
        self._pieces, self._give_up_at = [], math.inf
        while (line := self._next_line()).startswith((b"#", b"?")):
            if line.startswith(b"#"):
                self._pieces.append(_integers(line))
            else:
                self._send(stretches_of(Path(decode(line[1:].decode()))))
                self._may_be_saving = True
        return self._receive(name, line)

    def _send(self, term: Term) -> None:
        self._requests.write(f"{encode(term)}.\n".encode())
        self._requests.flush()

    def finish_saving(self) -> None:
        """Wait for large files' facts to reach the cache, unless the clock has stopped."""
        if self._may_be_saving:
            self._may_be_saving = False
            with contextlib.suppress(StoppedError, SolverError):
                self.run("finish_saving")

    def ask_rows(self, width: int, name: str, *args: Term) -> tuple[NDArray[np.int32], Any]:
        """The rows of integers that a predicate sends, and its last argument."""
        value = self.ask(name, *args)
        pieces, self._pieces = self._pieces, []
        return np.concatenate([np.zeros(0, np.int32), *pieces]).reshape(-1, width), value

    def _next_line(self) -> bytes:
        """Once time is up, Prolog is interrupted, and then killed if it does not yield."""
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            if self._poll.poll(_POLL_SECONDS * 1000):
                self._unread += self._replies.read(_PIPE_BYTES)
                if len(self._unread) == searched:
                    raise self._death()
                if self._unread[0] != ord("#"):
                    continue  # the reply itself is on its way
            if self._give_up_at == math.inf and self._answered and self.clock.expired():
                self._process.send_signal(signal.SIGUSR1)
                self._give_up_at = time.monotonic() + _SECONDS_TO_YIELD
            elif time.monotonic() > self._give_up_at:
                self.close()
                raise StoppedError
        line = bytes(self._unread[:end])
        del self._unread[: end + 1]
        return line

    def _receive(self, name: str, line: bytes) -> Any:
        self._answered = True
        try:
            status, value, inferences, self.n_numbers, notices = decode(line.decode())
        except (RecursionError, ValueError):  # Python's own limits on nesting and on digits
            problem = "a setting, a mode or a class is nested too deeply, or has too many digits"
            raise InputError("term-too-deep", problem, "give it a short name") from None
        self.inferences += inferences
        for level, code, message, fix, place in notices:
            if level == "error":
                raise InputError(code, message, fix, place_from(place))
            self.notify(Diagnostic(level, code, message, fix, place_from(place)))
        if status == "ok":
            return value
        if status == "interrupted":
            raise StoppedError
        if status == "refused":
            _, code, message, fix, place = value
            raise InputError(code, message, fix, place_from(place))
        cause = value if status == "raised" else "it failed"
        raise SolverError("prolog-request", f"SWI-Prolog could not do `{name}`: {cause}")

    def _death(self) -> SolverError:
        status = self._process.wait()
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        self.close()
        if not self._answered and -status not in (signal.SIGKILL, signal.SIGTERM):
            return _startup_error(lines)
        return SolverError(
            "prolog-died",
            f"SWI-Prolog ended with status {status}" + "".join(f": {line}" for line in lines[-1:]),
            "check for a background that uses up all memory or loads faulty foreign code",
        )


def _integers(line: bytes) -> NDArray[np.int32]:
    return np.fromstring(line.translate(None, b"#[]r()"), dtype=np.int32, sep=",")


def _child_arguments(requests: int, replies: int, trust: bool) -> list[str]:
    server = str(files("ilpbridge") / "prolog" / "server.pl")
    load = Compound("use_module", (server, []))
    serve = Compound("serve", (f"/dev/fd/{requests}", f"/dev/fd/{replies}", trust is True))
    goal = Compound(",", (load, Compound(":", ("ilp_server", serve))))
    return [str(Path(__file__).with_name("prolog_child.py")), encode(goal)]


def _shut_down(process: subprocess.Popen[bytes], streams: tuple[IO[bytes], ...]) -> None:
    process.kill()
    process.wait()
    for stream in streams:
        with contextlib.suppress(BrokenPipeError):
            stream.close()


def _startup_error(log: list[str]) -> SolverError:
    for name in ("SWI_HOME_DIR", "LIBSWIPL_PATH"):
        if name in os.environ:
            return SolverError(
                "prolog-missing",
                f"SWI-Prolog does not start with {name}={os.environ[name]}; run `unset {name}`",
            )
    installer = (
        "brew install swi-prolog" if sys.platform == "darwin" else "sudo apt install swi-prolog-nox"
    )
    missing = not log or "SwiPrologNotFoundError" in log[-1]
    cause = "was not found" if missing else f"does not start ({log[-1].strip()})"
    return SolverError(
        "prolog-missing",
        f"SWI-Prolog {cause}; run `{installer}` or `conda install -c conda-forge swi-prolog`",
    )
