"""Classes ordered as a tree or a DAG, of which a case may have several."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hierarchy:
    """Each class comes after its `parents`, which are places in `names`. A top class has none."""

    names: tuple[str, ...]
    parents: tuple[tuple[int, ...], ...]
