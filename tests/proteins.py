"""Made-up protein families, and their files."""

import random

from ilpbridge.bio.residues import AMINO_ACIDS


def protein(chance, length=120):
    return "".join(chance.choices(AMINO_ACIDS, k=length))


def mutated(chance, sequence, share):
    return "".join(chance.choice(AMINO_ACIDS) if chance.random() < share else x for x in sequence)


def write_fasta(path, sequences):
    path.write_text("".join(f">{name}\n{each}\n" for name, each in sequences.items()))
    return path


def family_and_strangers(seed=0):
    """A query, and a database where `near0` to `near4` are its relatives."""
    chance = random.Random(seed)
    query = protein(chance)
    database = {f"near{n}": mutated(chance, query, 0.1 * n) for n in range(5)}
    return query, database | {f"other{n}": protein(chance) for n in range(60)}
