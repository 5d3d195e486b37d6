"""How far the same users choose the same items: the figure that sets the strength of tastes."""

import numpy as np
from scipy.sparse import csr_array

from simulator.calibration.database import Database

TOP_ITEMS = 500
_LEAST_SCORE = 4.0
"""In standard errors. Below it, the figure may be chance."""


def co_clicks(database: Database, table: str, roles: frozenset[str], one_user_in: int) -> dict[str, float]:
    """The variance of the lift between two much-clicked items, less what chance gives."""
    users, items = database.columns(
        f"""WITH chosen AS (
            SELECT DISTINCT user_id, item_id FROM {table}
            WHERE user_id NOT NULL AND hash(user_id) % {one_user_in} = 0 {"AND click" * ("click" in roles)}),
        top AS (SELECT item_id FROM chosen GROUP BY item_id ORDER BY count(*) DESC, item_id LIMIT {TOP_ITEMS})
        SELECT dense_rank() OVER (ORDER BY user_id) - 1 AS viewer,
            dense_rank() OVER (ORDER BY item_id) - 1 AS item
        FROM chosen JOIN top USING (item_id)"""
    )
    if not len(users):
        return {}
    chosen = csr_array((np.ones(len(users)), (users.astype(np.int64), items.astype(np.int64))))
    together = (chosen.T @ chosen).toarray()
    np.fill_diagonal(together, 0)
    if not together.any():
        return {}
    expected = np.outer(together.sum(axis=0), together.sum(axis=0)) / together.sum()
    np.fill_diagonal(expected, 0)
    excess, scale = ((together - expected) ** 2 - together).sum(), (expected**2).sum()
    return {"co_clicks": float(excess / scale)} if excess > _LEAST_SCORE * 2 * np.sqrt(scale) else {}
