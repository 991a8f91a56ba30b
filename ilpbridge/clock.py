"""The one place where time or Ctrl-C can end a run. All other limits count work."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class StoppedError(Exception):
    """Time ran out, or the user pressed Ctrl-C."""


class Clock:
    def __init__(self, timeout: float | None = None) -> None:
        self.interrupted = False
        self._started = time.monotonic()
        self._deadline = math.inf if timeout is None else self._started + timeout
        self._grace: float | None = None
        self._spare = 0.0

    @property
    def seconds(self) -> float:
        """Since it was made, less any pause."""
        return time.monotonic() - self._started

    def expired(self) -> bool:
        now = time.monotonic()
        if now < self._deadline and not self.interrupted:
            return False
        if self._grace is None:
            self._grace = now
        return now >= self._grace + self._spare

    @property
    def has_run_out(self) -> bool:
        """Whether it has ever been found to have expired."""
        return self._grace is not None

    def check(self) -> None:
        if self.expired():
            raise StoppedError

    @contextmanager
    def overtime(self, seconds: float) -> Iterator[None]:
        """Allow work until this long after the clock first ran out, to wrap up."""
        before, self._spare = self._spare, seconds
        try:
            yield
        finally:
            self._spare = before

    @contextmanager
    def allowing(self, share: float) -> Iterator[None]:
        """Only this share of the time that is left, so that later work has the rest."""
        left = max(0.0, self._deadline - time.monotonic())
        kept = (1 - share) * left if left < math.inf else 0.0
        self._deadline -= kept
        try:
            yield
        finally:
            self._deadline += kept

    @contextmanager
    def paused(self) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        finally:
            self._deadline += time.monotonic() - start
            self._started += time.monotonic() - start

    @contextmanager
    def catching_interrupt(self) -> Iterator[None]:
        """Make a first Ctrl-C stop the clock, and a second raise as usual."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return

        def stop(*_: object) -> None:
            if self.interrupted:
                raise KeyboardInterrupt
            self.interrupted = True

        previous = signal.signal(signal.SIGINT, stop)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, previous)


@contextmanager
def deferring_interrupt() -> Iterator[None]:
    """Hold a first Ctrl-C back, for work that calls Python from C and cannot be left halfway."""
    clock = Clock()
    try:
        with clock.catching_interrupt():
            yield
    finally:
        if clock.interrupted:
            signal.raise_signal(signal.SIGINT)
