"""Train the built-in predictor of secondary structure, and give its Q3 on unrelated chains.

    python benchmarks/train_predictor.py pdb_chains_ss.txt.gz ilpbridge/bio/proteins/predictor.npz

Chains are held out at random, and every chain that BLAST relates to one of them is not trained on.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array
from sklearn.neural_network import MLPClassifier

from ilpbridge.bio.fasta import Record
from ilpbridge.bio.proteins.predictor import FORMAT, REACH, STATES, Predictor
from ilpbridge.bio.residues import SPACER, joined
from ilpbridge.bio.run import Run
from ilpbridge.bio.search.hits import Search
from ilpbridge.bio.search.run import find_hits
from ilpbridge.bio.secondary import Chain, read_secondary, three_states
from ilpbridge.diagnostics import Place

N_HELD_OUT, RELATED = 500, 0.01
N_RESIDUES, N_HIDDEN, N_EPOCHS = 2_000_000, 32, 6
WIDTH, N_CODES = 2 * REACH + 1, SPACER + 1


def split(path: Path, random: np.random.Generator) -> tuple[list[Chain], list[Chain]]:
    chains = {chain.sequence: chain for chain in read_secondary(path)}
    records = {each: Record(each, each, each, Place(path)) for each in chains}
    held_out = {each: records[each] for each in random.choice(list(chains), N_HELD_OUT, False)}
    hits = find_hits(held_out, records, Search("psiblast", 1, max_evalue=RELATED), Run())
    related = {*held_out, *hits["target"]}
    return [c for each, c in chains.items() if each not in related], [chains[e] for e in held_out]


def train(chains: list[Chain], random: np.random.Generator) -> Predictor:
    codes, _ = joined([chain.sequence for chain in chains], REACH)
    places = np.flatnonzero(codes != SPACER)
    letters = "".join(three_states(chain.states) for chain in chains)
    chosen = random.permutation(len(places))[:N_RESIDUES]
    windows = sliding_window_view(codes, WIDTH)[places[chosen] - REACH]
    columns = (windows + N_CODES * np.arange(WIDTH, dtype=np.int32)).ravel()
    rows = np.arange(0, len(columns) + 1, WIDTH, dtype=np.int32)
    inputs = csr_array((np.ones(len(columns), "f4"), columns, rows), (len(chosen), WIDTH * N_CODES))
    network = MLPClassifier(N_HIDDEN, batch_size=1024, max_iter=N_EPOCHS, random_state=0)
    network.set_params(learning_rate_init=0.002)
    with warnings.catch_warnings(action="ignore"):  # that it stops after so few epochs
        network.fit(inputs, np.array([STATES.index(each) for each in letters])[chosen])
    window = network.coefs_[0].reshape(WIDTH, N_CODES, N_HIDDEN)
    window[REACH] += network.intercepts_[0]
    return Predictor(window, network.coefs_[1], network.intercepts_[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chains", type=Path, help="in the layout of the PDB's ss.txt")
    parser.add_argument("weights", type=Path)
    arguments = parser.parse_args()
    random = np.random.default_rng(0)
    training, held_out = split(arguments.chains, random)
    predictor = train(training, random)
    weights = {name: getattr(predictor, name) for name in Predictor.__slots__}
    np.savez_compressed(arguments.weights, format=FORMAT, **weights)
    actual = np.array(list("".join(three_states(chain.states) for chain in held_out)))
    predicted = np.array(list("".join(predictor.predict([chain.sequence for chain in held_out]))))
    print(f"Trained on {len(training):,} chains; tested on {len(held_out):,} unrelated ones")
    print(f"Q3 {np.mean(predicted == actual):.1%} of {len(actual):,} residues")
    print(f"The commonest state alone {max(np.mean(actual == each) for each in STATES):.1%}")


if __name__ == "__main__":
    main()
