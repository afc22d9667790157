"""Breiman's (2001) forest, for the many fits of a validation or a search.

On clinical samples scikit-learn's spends most of its time in copying and checking each tree. These
are its trees too, grown by one object: the squared error of 0/1 columns is Gini's impurity.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from clinroc_jupyter._stats.results import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Forest:
    """``unseen`` is trees by training rows.

    ``parent``, ``level`` and ``risks`` are of all the nodes, and ``roots`` where each tree begins.
    """

    trees: list[Any]
    unseen: Bools
    roots: Ints
    parent: Ints
    level: Ints
    risks: Floats

    def leaves(self, x: Floats) -> Ints:
        """Trees by rows."""
        single = np.ascontiguousarray(x, dtype=np.float32)
        return np.array([tree.apply(single) for tree in self.trees]) + self.roots[:, None]

    def mean(self, leaves: Ints, depth: int | None = None, voting: Bools | None = None) -> Floats:
        """Each class's risk, by all the trees or those ``voting``; without any, at the roots.

        A tree that is cut at a ``depth`` is as one that was grown to that depth.
        """
        node = np.arange(len(self.parent))
        while depth is not None and (deep := self.level[node] > depth).any():
            node[deep] = self.parent[node[deep]]
        voting = np.ones(leaves.shape, bool) if voting is None else voting
        summed = np.column_stack([(risk[node][leaves] * voting).sum(0) for risk in self.risks.T])
        summed[~voting.any(axis=0)] = self.risks[self.roots].mean(axis=0)
        return summed / summed.sum(axis=1, keepdims=True)

    def predict_proba(self, x: Floats) -> Floats:
        return self.mean(self.leaves(x))


def grown(
    x: Floats,
    y: Ints,
    weight: Floats | None,
    seed: int,
    *,
    n_estimators: int,
    max_depth: int | None = None,
    **settings: Any,
) -> Forest:
    """The settings are those of RandomForestClassifier. Rows are drawn as their weights say."""
    random, rows, classes = np.random.RandomState(seed), len(y), int(y.max()) + 1
    grower = DecisionTreeRegressor(**settings, max_depth=max_depth, random_state=random)
    single, chances = (
        np.asfortranarray(x, np.float32),
        None if weight is None else weight / weight.sum(),
    )
    targets = np.ascontiguousarray(np.eye(classes)[y][:, int(classes == 2) :])
    trees, unseen = [], np.empty((n_estimators, rows), bool)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for left_out in unseen:
            times = np.bincount(random.choice(rows, rows, p=chances), minlength=rows)
            trees.append(grower.fit(single, targets, 1.0 * times, check_input=False).tree_)
            left_out[:] = times == 0
    sizes = np.array([tree.node_count for tree in trees])
    roots, parent = np.cumsum(sizes) - sizes, np.arange(sizes.sum())
    for side in ("children_left", "children_right"):
        child = np.concatenate([getattr(tree, side) for tree in trees])
        parent[(child + np.repeat(roots, sizes))[child >= 0]] = np.flatnonzero(child >= 0)
    level = np.concatenate([tree.compute_node_depths() for tree in trees]) - 1
    risks = np.concatenate([tree.value[:, :, 0] for tree in trees])
    risks = np.hstack([1 - risks, risks]) if classes == 2 else risks
    return Forest(trees, unseen, roots, parent, level, risks)
