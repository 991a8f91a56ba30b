"""Seeded damage to every kind of file. Each must give a result or an `InputError`, and soon.

python tests/fuzz.py COUNT [FIRST_SEED] [READER]
"""

import contextlib
import gzip
import json
import random
import re
import signal
import sys
import time
import traceback
import warnings
from collections import Counter

from fuzz_readers import Readers

from ilpbridge.diagnostics import InputError
from ilpbridge.files import Scratch
from ilpbridge.report.diagnostics import render

CPU_SECONDS, SECONDS = 5, 60
TOKEN = re.compile(rb"\w+|\s+|.", re.DOTALL)
NUMBERS = ["0", "-1", "1e999", "nan", "inf", "1e-400", "9" * 25, "9" * 5000, "1.5", "²", "٣", ""]
MARKS = [*"\n\r\t ,;|\"'\\()[]{}%#>@?.:/*+-_=!\0\x0c\x85\ufeff\u2028é𝛼", "/*", ":-", "\n\n", "X"]
TERMS = ["_", "X", "[]", "[a]", "[a|_]", "f(x)", "f()", "a/1", "a:b", '"s"', "-1", "0.5", "(a,b)"]
VALUES = [None, True, -1, 1e999, 10**30, "", "x", "\0", "\ud800", [], [[]], [None], {}, {"x": 1}]


class Hang(BaseException):
    pass


def edited(chance, content):
    """One change to the bytes, the tokens or the lines."""
    kind = chance.choice(["byte", "token", "token", "number", "word", "word", "line", "line"])
    pattern = {"number": rb"\d+", "word": rb"\w+"}.get(kind)
    if pattern and (found := list(re.finditer(pattern, content))):
        start, end = chance.choice(found).span()
        new = chance.choice(NUMBERS if kind == "number" else TERMS).encode()
        new = chance.choice([new, new, chance.choice(found)[0]])
        return content[:start] + new + content[end:]
    if kind == "byte":
        cut = chance.randrange(len(content) + 1)
        return content[:cut] + chance.choice([b"", chance.randbytes(1) + content[cut + 1 :]])
    parts = (content.splitlines(True) if kind == "line" else TOKEN.findall(content)) or [b""]
    place, other = chance.randrange(len(parts)), chance.choice(parts)
    own, mark = parts[place], chance.choice(MARKS).encode()
    parts[place] = chance.choice([b"", other, own + other, mark, mark + own, own.swapcase()])
    if chance.random() < 0.004:  # for work that grows with the square of the size
        parts[place] = (repeated := parts[place] or own) * (60_000 // (1 + len(repeated)))
    return b"".join(parts)


def with_other_value(chance, value):
    if not value or not isinstance(value, list | dict) or chance.random() < 0.1:
        return chance.choice(VALUES)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.1:
        del value[key]
    else:
        value[key] = with_other_value(chance, value[key])
    return value


def damaged(chance, content):
    if (found := re.search(rb'^(?:% For prediction: )?(\{\s*".*\})', content, re.M | re.S)) and (
        chance.random() < 0.5
    ):
        text = json.dumps(with_other_value(chance, json.loads(found[1])))
        return content[: found.start(1)] + text.encode() + content[found.end(1) :]
    for _ in range(chance.choice([1, 1, 1, 1, 1, 2, 2, 3, 6])):
        content = edited(chance, content) if len(content) < 20_000 else content
    if chance.random() < 0.01:
        content = content.decode("latin-1").encode(chance.choice(["utf-16", "utf-16-le"]))
    return content


@contextlib.contextmanager
def watched():
    """A Python warning is no clear message either."""

    def stop(*_):
        raise Hang

    timers = {signal.SIGVTALRM: (signal.ITIMER_VIRTUAL, CPU_SECONDS)}
    timers[signal.SIGALRM] = signal.ITIMER_REAL, SECONDS  # Prolog's time is not ours
    before = {each: (signal.signal(each, stop), signal.setitimer(*timers[each])) for each in timers}
    try:
        with warnings.catch_warnings(action="error"):
            warnings.simplefilter("ignore", ResourceWarning)
            yield
    finally:
        for each, (handler, (left, _)) in before.items():
            signal.setitimer(timers[each][0], left)
            signal.signal(each, handler)


def fuzz(seeds, folder, only=None, on_fault=print):
    """How many inputs of each reader gave a `result`, were `refused` or showed a `fault`."""
    counts = Counter()
    with contextlib.closing(Readers(folder)) as readers:
        chosen = [each for each in readers.all if only is None or each.name in only]
        for seed in seeds:
            chance = random.Random(seed)
            (reader,) = chance.choices(chosen, [each.share for each in chosen])
            samples = reader.samples()
            name = chance.choice(list(samples))
            content = damaged(chance, samples[name].encode())
            if reader.takes_gzip and chance.random() < 0.03:
                name, content = f"{name}.gz", gzip.compress(content, mtime=0)
                content = edited(chance, content) if chance.random() < 0.5 else content
            started = time.process_time()
            with readers.writing(reader, name, content) as path:
                try:
                    with watched():
                        reader.read(path)
                    counts[reader.name, "result"] += 1
                except InputError as error:
                    render(error.diagnostic)
                    counts[reader.name, "refused"] += 1
                except KeyboardInterrupt:
                    raise
                except BaseException as error:  # as a hang is, and a panic in Rust
                    counts[reader.name, "fault"] += 1
                    frames = traceback.extract_tb(error.__traceback__)
                    last = [each for each in frames if "/ilpbridge/" in each.filename][-1:]
                    where = [f"{each.filename.rpartition('/')[2]}:{each.lineno}" for each in last]
                    on_fault(f"seed {seed}, {reader.name}, {name}, {where}: {error!r:.200}")
                    readers.close()
            counts[reader.name, "seconds"] += time.process_time() - started
    return counts


if __name__ == "__main__":
    count, first = int(sys.argv[1]), int((sys.argv[2:] or [0])[0])
    started = time.monotonic()
    with Scratch() as scratch:
        found = fuzz(range(first, first + count), scratch, sys.argv[3:] or None)
    print("| Reader | Results | Refusals | Faults | CPU s |\n|---|--:|--:|--:|--:|")
    for name in sorted({name for name, _ in found}):
        row = (f"{found[name, end]:,.0f}" for end in ("result", "refused", "fault", "seconds"))
        print(f"| {name} | {' | '.join(row)} |")
    print(f"\n{count:,} inputs in {time.monotonic() - started:.0f} s")
    sys.exit(any(end == "fault" for _, end in found))
