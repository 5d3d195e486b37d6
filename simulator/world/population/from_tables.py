"""A population that is drawn from tables. What they leave out is generated as usual."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import Doubles, Floats, Ints, Longs, floats, slots_of
from simulator.core.draws import Draws
from simulator.core.public import Audience, Catalogue
from simulator.world.behaviour.attraction import Pairs, Scene
from simulator.world.population.items import ItemTruth, Works, make_items
from simulator.world.population.tables import Table, WorldTables, by_size
from simulator.world.population.topics import Topics, make_topics, unit_length
from simulator.world.population.users import UserTruth, make_users
from simulator.world.settings import MAX_PEAKS, CoreSettings

_LEAST_CHANCE = 1e-9
_CLUSTERED = 20_000
"""Items that the topics are found among."""


class FromTables:
    """Ids cycle through the rows, so a newcomer copies a row, with the noise and the rest drawn anew."""

    def __init__(self, settings: CoreSettings, tables: WorldTables, makeup: Draws) -> None:
        self._users, self._items, self._makeup = dict(tables.users), dict(tables.items), makeup
        self._dimensions, items = settings.dimensions, self._items
        self._user_order = self._order("user", len(self._users.get("user_id", ())), settings.users.count)
        self._item_order = self._order("item", len(items.get("item_id", ())), settings.items.count)
        self._first_items = settings.items.count
        self._odds, self._pair_odds = _fixed_odds(tables)
        if self._odds is not None:
            items.setdefault("quality", (self._odds - self._odds.mean()) / max(self._odds.std(), 1e-9))
        if "activity" in self._users:
            activity = self._users["activity"]
            self._users |= {"activity": activity / activity.mean(), "heavy": activity > np.median(activity)}
        self.topics = self._topics(make_topics(settings.topics, settings.dimensions, makeup))
        # The oracle needs lengths of at most 1, and is quickest when peaks are about that long.
        self._longest_item = _longest(items) if "vector" in items else 1.0
        self._usual_peak = _usual_length(self._users) if "vector" in self._users else 1.0

    def users(self, ids: Longs, day: int, settings: CoreSettings) -> tuple[Audience, UserTruth]:
        table, known = self._users, {}
        if table:
            rows = self._user_order[ids % len(self._user_order)]
            known = {"row": rows} | {
                name: table[name][rows] for name in ("activity", "heavy") if name in table
            }
        if "bias" in table:
            known["bias"] = self._drawn(table, "bias", rows, ids)
        if "vector" in table:
            more = (0, 0), (0, MAX_PEAKS - table["weight"].shape[1])
            peaks = np.pad(self._widened(self._drawn(table, "vector", rows, ids, "peak")), (*more, (0, 0)))
            known["peaks"], lengths = _direction_and_length(peaks)
            known |= {
                "peak_lengths": lengths / self._usual_peak,
                "weights": np.pad(table["weight"][rows], more),
            }
            known["peak_topics"] = np.einsum("upd,td->upt", known["peaks"], self._leanings).argmax(axis=2)
        if self._odds is not None:
            known["taste"] = floats(len(ids))
        return make_users(ids, day, settings, self.topics, self._makeup, known)

    def items(self, works: Works, birth_day: Ints, settings: CoreSettings) -> tuple[Catalogue, ItemTruth]:
        table, origins, known = self._items, works.origins, Table()
        if table:
            rows = self._item_rows(works)
            known = {name: table[name][rows] for name in ("category", "format", "price") if name in table}
            known["row"] = rows
        if "quality" in table:
            known["quality"] = self._drawn(table, "quality", rows, origins)
        if "vector" in table:
            known["vector"], lengths = _direction_and_length(
                self._widened(self._drawn(table, "vector", rows, origins))
            )
            known["length"] = np.minimum(lengths / self._longest_item, 1)
        if "content" in table:
            known["content"] = _direction_and_length(self._widened(table["content"][rows]))[0]
        # A creator's later works have the creator's skill. The first items are the table's as they stand.
        own = works if (origins >= self._first_items).all() or not table else works.without_skill()
        return make_items(own, birth_day, settings, self.topics, self._makeup, known)

    def records(self, items: ItemTruth) -> Floats:
        if "past_exposures" not in self._items:
            return floats(0, 2)
        counts = [self._items[name][items.row] for name in ("past_clicks", "past_exposures")]
        return np.column_stack(counts).astype(np.float32)

    def shape_attraction(self, scene: Scene, items: ItemTruth, catalogue: Catalogue) -> Scene:
        if self._odds is None:
            return scene._replace(match=scene.match * self._longest_item * self._usual_peak)
        pairs = Pairs(self._pair_odds, items.row, slots_of(catalogue.live))
        return scene._replace(appeal=self._odds[items.row], match=0.0, pairs=pairs)

    def _order(self, noun: str, rows: int, wanted: int) -> Longs:
        """A world smaller than the table takes another sample in each replicate."""
        order = np.arange(rows)
        return order if wanted >= rows else np.argsort(self._makeup.keys(f"{noun} sample", order))

    def _item_rows(self, works: Works) -> Longs:
        origins = works.origins
        rows = self._item_order[origins % len(self._item_order)]
        if (
            works.authorship and (later := origins >= self._first_items).any()
        ):  # Creators keep to their topic.
            draws, categories = self._makeup.uniform("work's row", origins), self._items.get("category")
            for topic in np.unique(works.authorship.topic[later]):
                pool = self._item_order
                pool = (
                    pool
                    if categories is None or topic not in categories
                    else np.flatnonzero(categories == topic)
                )
                own = later & (works.authorship.topic == topic)
                rows[own] = pool[(draws[own] * len(pool)).astype(np.int64)]
        return np.asarray(rows)

    def _drawn(self, table: Table, name: str, rows: Longs, ids: Longs, purpose: str = "") -> Doubles:
        """The column's values, plus their noise."""
        values, noise = table[name][rows], table.get(f"{name}_noise")
        if noise is None:
            return np.asarray(values, np.float64)
        draws = self._makeup.normals(f"noise of {purpose or name}", ids, int(np.prod(values.shape[1:])))
        return np.asarray(values + noise[rows] * draws.reshape(values.shape))

    def _widened(self, vectors: NDArray[Any]) -> Doubles:
        return np.pad(vectors, [*[(0, 0)] * (vectors.ndim - 1), (0, self._dimensions - vectors.shape[-1])])

    def _topics(self, usual: Topics) -> Topics:
        """The table's categories, or else clusters of its vectors."""
        items, count = self._items, len(usual.shares)
        self._leanings = usual.directions
        """A peak belongs to the topic with the highest dot product."""
        if "vector" in items:
            units = _direction_and_length(self._widened(items["vector"]))[0]
            items.setdefault("category", _clusters(units, count))
            sums = np.column_stack([np.bincount(items["category"], axis, count) for axis in units.T])
            usual = usual._replace(directions=unit_length(sums + 1e-6 * usual.directions))
            self._leanings = (
                sums / np.maximum(np.bincount(items["category"], minlength=count), 1)[:, None]
            ).astype(np.float32)
        if "category" not in items:
            return usual
        return usual._replace(shares=np.bincount(items["category"], minlength=count) / len(items["category"]))


def _fixed_odds(tables: WorldTables) -> tuple[Floats | None, Floats]:
    """Where attraction is given: each item's mean log-odds, and what each user adds to that."""
    given = tables.items.get("attraction") if tables.attraction is None else tables.attraction
    if given is None:
        return None, floats(0, 0)
    chances = np.atleast_2d(given).astype(np.float64).clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
    odds = np.log(chances / (1 - chances))
    means = odds.mean(axis=0)
    return means.astype(np.float32), floats(0, 0) if given.ndim == 1 else (odds - means).astype(np.float32)


def _direction_and_length(vectors: Doubles) -> tuple[Floats, Doubles]:
    """A vector of zeros points along the first axis."""
    lengths = np.linalg.norm(vectors, axis=-1)
    return unit_length(np.where(lengths[..., None] > 0, vectors, np.eye(1, vectors.shape[-1])[0])), lengths


def _longest(table: Table) -> float:
    """Hardly any draw is longer."""
    noise = table.get("vector_noise", np.zeros((1, 1)))
    lengths = np.linalg.norm(table["vector"], axis=1) + np.linalg.norm(noise, axis=1) + 2 * noise.max(axis=1)
    return max(float(lengths.max()), 1e-9)


def _usual_length(table: Table) -> float:
    squares = table["vector"] ** 2 + table.get("vector_noise", 0) ** 2
    return max(float(np.sqrt(squares.sum(axis=2)[table["weight"] > 0].mean())), 1e-9)


def _clusters(units: Floats, count: int) -> Ints:
    """Spherical k-means, with the largest cluster first."""
    sample = units[:: -(-len(units) // _CLUSTERED)]
    centres = sample[np.linspace(0, len(sample) - 1, min(count, len(sample))).astype(np.int64)]
    for _ in range(20):
        sums = 1e-6 * centres.astype(np.float64)
        np.add.at(sums, np.einsum("id,cd->ic", sample, centres).argmax(axis=1), sample)
        centres = unit_length(sums)
    nearest = np.einsum("id,cd->ic", units, centres).argmax(axis=1)
    return by_size(nearest)
