"""Learn and test one tree with joschout/tilde. `against_tilde.py` runs this in the peer's Python.

The arguments are the task's stem, a file of held-out keys, and the seconds that learning may take.
It uses the ProbLog back end, since the others need programs that do not come with the peer.
"""

import json
import re
import signal
import sys
import time
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace


def main(stem: str, held_out: str, limit: str) -> None:
    sys.path.insert(0, "")
    for _ in range(2):  # the first import only writes its configuration
        sys.modules.pop("tilde_config", None)
        import_module("tilde_config")
    reading = import_module(
        "mai_experiments.run_experiments_refactor.example_preprocessing_refactor"
    )
    handler = import_module(
        "refactor.query_testing_back_end.problog.defaults"
    ).ProblogDefaultHandler
    files = SimpleNamespace(
        fname_settings=f"{stem}.s", fname_examples=f"{stem}.kb", fname_background=f"{stem}.bg"
    )
    task = reading.Experiment()
    task.preprocess_examples_and_background_knowledge(files, True, reading.DebugPrintingOptions())
    lines = Path(held_out).read_text().splitlines()
    keys = {re.sub(r"\W", "_", line.partition(":")[0].strip().lower()) for line in lines}
    cases = task.training_examples_collection
    every = {each.key for each in cases.get_example_wrappers_sp()}
    test, train = (
        handler.get_transformed_example_list(
            cases.filter_examples({key for key in every if (str(key) in keys) == is_held_out})
        )
        for is_held_out in (True, False)
    )
    tree = import_module("refactor.tilde_essentials.tree").DecisionTree()
    builder = handler.get_default_decision_tree_builder(task.language, task.prediction_goal)
    print("[learning]", flush=True)
    signal.alarm(int(limit))  # which ends the process
    started = time.perf_counter()
    tree.fit(train, builder)
    seconds = time.perf_counter() - started
    signal.alarm(0)
    right = sum(tree.predict(each) == each.label for each in test)
    print("[result]", json.dumps({"seconds": seconds, "accuracy": right / len(test)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
