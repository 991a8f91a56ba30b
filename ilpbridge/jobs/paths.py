"""Paths to the files that jobs read, in a form that does not say where those files are."""

import io
import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any

# A file's number, and how many folders up from it.
Token = tuple[int, int]


class Paths:
    """Pickles go between running processes, or into a hash. They are never stored."""

    def __init__(self, files: Sequence[Path]) -> None:
        self.files = files
        self._tokens: dict[Path, Token] = {}
        for number, file in enumerate(files):
            for up, path in enumerate([file, *file.parents]):
                self._tokens.setdefault(path, (number, up))

    def token(self, value: object) -> Token | None:
        return self._tokens.get(value) if isinstance(value, Path) else None

    def path(self, token: Sequence[int]) -> Path:
        file = self.files[token[0]]
        return [file, *file.parents][token[1]]

    def dumps(self, value: object) -> bytes:
        """Equal values give equal bytes, whichever of their parts are shared."""
        stream, token = io.BytesIO(), self.token

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: object) -> Token | None:
                return token(value)

        pickler = Pickler(stream, protocol=4)
        pickler.fast = True
        pickler.dump(value)
        return stream.getvalue()

    def loads(self, content: bytes) -> Any:
        path = self.path

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, token: Token) -> Path:
                return path(token)

        return Unpickler(io.BytesIO(content)).load()
