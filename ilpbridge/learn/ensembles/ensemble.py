"""`--method ensemble`."""

import numpy as np

from ilpbridge.learn.ensembles.parts import part_table
from ilpbridge.learn.model import Fitted, Model
from ilpbridge.learn.options import Options
from ilpbridge.task.task import Task


def learn_ensemble(task: Task, options: Options) -> Fitted:
    from sklearn.linear_model import LogisticRegression

    table, width = part_table(task, options), task.atoms_per_case
    labels = task.train.labels
    classes = labels.reshape(-1, width).argmax(axis=1) if width > 1 else labels.astype(int)
    n_classes = max(2, width)
    base = np.log(np.bincount(classes, minlength=n_classes) + 0.5)
    weights = np.zeros((len(table.queries), n_classes))
    if table.queries and len(set(classes.tolist())) > 1:
        fit = LogisticRegression(C=0.1, max_iter=500).fit(table.truths, classes)
        seen = fit.classes_[len(fit.coef_) == 1 :]
        base[:] = -10
        base[fit.classes_] = 0
        base[seen], weights[:, seen] = fit.intercept_, fit.coef_.T
    order = np.argsort(-np.ptp(weights, axis=1) * table.truths.std(axis=0), kind="stable")
    rules = [([(table.queries[n], True)], weights[n]) for n in order if weights[n].any()]
    model = Model.of("ensemble", "softmax", base, rules)
    return Fitted(model, table.limits, task.prolog.clock.expired())
