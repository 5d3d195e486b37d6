"""Boosted trees. LightGBM grows them; a kernel walks them, as its own predict costs far more a row."""

from typing import Any, NamedTuple

import numpy as np

from simulator.core.arrays import Doubles, Floats, Ints, Longs, aligned, unsigned
from simulator.core.jit import kernel
from simulator.core.threads import by_rows
from simulator.kernels.lanes import LANES, if_at_least, load, splat, store


class Forest(NamedTuple):
    """Nodes of all trees, each after its parent. A leaf is its own child on both sides."""

    roots: Ints
    forks: Ints
    """The nodes that are no leaves, each before its parent."""
    features: Ints
    thresholds: Floats
    """The least value that goes right."""
    children: Ints
    values: Doubles

    def leaves(self, rows: Floats) -> Ints:
        """The node that each row ends at in each tree."""
        return self._walked(rows, np.arange(len(self.values)), len(self.roots)).astype(np.int32)

    def sums(self, rows: Floats) -> Floats:
        """The values of each row's leaves, added up."""
        return self._walked(rows, self.values, 1)[:, 0]

    def _walked(self, rows: Floats, labels: Doubles | Longs, groups: int) -> Floats:
        """The labels of the leaves that each row reaches, added up over so many equal groups of trees."""
        sums = np.empty((len(rows), groups), np.float32)

        def walk(part: slice) -> None:
            ends = aligned(len(labels) + 1, LANES)
            ends[:-1] = labels[:, None]
            _walk(self, rows[part], aligned(rows.shape[1], LANES), ends, sums[part])

        by_rows(walk, len(rows), least=1000)
        return sums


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
    settings |= {
        "min_data_in_leaf": 100,
        "lambda_l2": 10,
        "use_missing": False,
        "bin_construct_sample_cnt": 5000,
    }
    settings |= {"num_threads": 1, "deterministic": True, "force_row_wise": True, "verbosity": -1}
    return lightgbm.train(settings, lightgbm.Dataset(rows, labels, weight=weights), trees)


def forest_of(booster: Any) -> Forest:
    nodes: list[list[Any]] = []

    def add(node: dict[str, Any]) -> int:
        own = len(nodes)
        nodes.append(
            [node.get("split_feature", 0), node.get("threshold", 0), (own, own), node.get("leaf_value", 0)]
        )
        if "leaf_value" not in node:
            nodes[own][2] = add(node["left_child"]), add(node["right_child"])
        return own

    roots = [add(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
    features, thresholds, children, values = zip(*nodes, strict=True)
    forks = [node for node in reversed(range(len(nodes))) if children[node][0] != node]
    nearest = np.array(thresholds, np.float32)
    return Forest(
        np.array(roots, np.int32),
        np.array(forks, np.int32),
        np.array(features, np.int32),
        np.where(nearest > np.array(thresholds), nearest, np.nextafter(nearest, np.float32(np.inf))),
        np.array(children, np.int32),
        np.array(values, float),
    )


@kernel
def _walk(forest: Forest, rows: Floats, columns: Floats, ends: Floats, sums: Floats) -> None:
    """For 16 rows at once, `ends` holds the label of the leaf that each would reach from each node.

    Trying every fork with SIMD beats following one row's path, as the trees are small.
    """
    for start in range(0, len(rows), LANES):
        count = min(LANES, len(rows) - start)
        for lane in range(count):
            for feature in range(rows.shape[1]):
                columns[feature, lane] = rows[unsigned(start + lane), feature]
        for place in range(len(forest.forks)):
            node = unsigned(forest.forks[place])
            left, right = load(ends, forest.children[node, 0]), load(ends, forest.children[node, 1])
            store(
                ends,
                node,
                if_at_least(load(columns, forest.features[node]), forest.thresholds[node], right, left),
            )
        each = len(forest.roots) // sums.shape[1]
        for group in range(sums.shape[1]):
            reached = splat(0.0)
            for tree in range(group * each, (group + 1) * each):
                reached += load(ends, forest.roots[tree])
            store(ends, len(ends) - 1, reached)
            for lane in range(count):
                sums[unsigned(start + lane), group] = ends[len(ends) - 1, lane]
