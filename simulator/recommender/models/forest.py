"""Boosted trees. LightGBM grows them; a kernel walks them, as its own predict costs far more a row."""

from typing import Any, NamedTuple

import numpy as np

from simulator.core.arrays import Doubles, Floats, Ints, ints, unsigned
from simulator.core.jit import kernel


class Forest(NamedTuple):
    """Nodes of all trees. A leaf is its own child on both sides."""

    roots: Ints
    depths: Ints
    features: Ints
    thresholds: Doubles
    children: Ints
    values: Doubles

    def leaves(self, rows: Floats) -> Ints:
        """The node that each row ends at in each tree."""
        found = ints(len(self.roots), len(rows))
        _walk(self, rows, found)
        return found.T


def grow(rows: Floats, labels: Floats, weights: Floats, trees: int, leaves: int, rate: float) -> Forest:
    return forest_of(train_booster(rows, labels, weights, trees, leaves, rate))


def train_booster(rows: Floats, labels: Floats, weights: Floats, trees: int, leaves: int, rate: float) -> Any:
    import lightgbm  # An extra, and slow to import.

    settings = {
        "objective": "binary",
        "num_leaves": leaves,
        "max_depth": 5,
        "learning_rate": rate,
        "max_bin": 31,
    }
    settings |= {"min_data_in_leaf": 100, "lambda_l2": 10, "use_missing": False}
    settings |= {"num_threads": 1, "deterministic": True, "force_col_wise": True, "verbosity": -1}
    return lightgbm.train(settings, lightgbm.Dataset(rows, labels, weight=weights), trees)


def forest_of(booster: Any) -> Forest:
    nodes: list[list[Any]] = []

    def add(node: dict[str, Any]) -> tuple[int, int]:
        own = len(nodes)
        nodes.append(
            [node.get("split_feature", 0), node.get("threshold", 0), (own, own), node.get("leaf_value", 0)]
        )
        if "leaf_value" in node:
            return own, 0
        (left, left_depth), (right, right_depth) = add(node["left_child"]), add(node["right_child"])
        nodes[own][2] = left, right
        return own, 1 + max(left_depth, right_depth)

    tops = [add(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
    roots, depths = (np.array(column, np.int32) for column in zip(*tops, strict=True))
    features, thresholds, children, values = zip(*nodes, strict=True)
    return Forest(
        roots,
        depths,
        np.array(features, np.int32),
        np.array(thresholds, float),
        np.array(children, np.int32),
        np.array(values, float),
    )


@kernel
def _walk(forest: Forest, rows: Floats, found: Ints) -> None:
    """A run of rows goes down a level at a time, so that no row waits on its own last step."""
    for start in range(0, len(rows), 64):
        for tree in range(len(forest.roots)):
            nodes = found[tree, start : start + 64]
            for row in range(len(nodes)):
                nodes[row] = forest.roots[tree]
            for _ in range(forest.depths[tree]):
                for row in range(len(nodes)):
                    node = unsigned(nodes[row])
                    right = (
                        rows[unsigned(start + row), unsigned(forest.features[node])] > forest.thresholds[node]
                    )
                    nodes[row] = forest.children[node, unsigned(right)]
