"""The arms that an A/B test is set beside: its full launch, and its sides with nobody treated."""

from simulator.scenario.arms import Timeline
from simulator.scenario.grid import Grid
from simulator.scenario.keys import Tree, error_at
from simulator.scenario.rollouts import Rollout
from simulator.scenario.study import MAX_ARMS, AbTest
from simulator.scenario.sweep import fingerprint

ROLES = ("launched", "withheld")


def propose_counterparts(arms: Tree, rollouts: dict[str, Rollout]) -> dict[str, dict[str, Tree]]:
    """For each arm that tests something, the two that it needs, under names that are free."""
    proposed: dict[str, dict[str, Tree]] = {}
    for arm, rollout in rollouts.items():
        if not (rollout.settings.enabled and rollout.splits_users):
            continue
        start = min(day for day, share in rollout.shares.items() if share > 0)
        everyone = {day: 1.0 for day in rollout.settings.share if int(day) >= start}
        proposed[arm] = {}
        for role, change in zip(ROLES, ({"share": everyone}, {"enabled": False}), strict=True):
            name = f"{arm}_{role}"
            while name in arms:
                name += "_"
            proposed[arm][name] = {"like": str(arm), "rollout": change}
    return proposed


def settle_counterparts(
    proposed: dict[str, dict[str, Tree]],
    rollouts: dict[str, Rollout],
    grid: Grid,
    timelines: dict[str, Timeline],
) -> dict[str, AbTest]:
    """The grid holds every proposed arm. An earlier arm that gives the same runs takes its place."""
    runs: dict[str, list[str]] = {}
    for cell in grid.cells:
        if cell.arm in rollouts:
            runs.setdefault(cell.arm, []).append(fingerprint(timelines[cell.universe]))
    tests, needed = {}, set(grid.study.arms) - {name for pair in proposed.values() for name in pair}
    for arm, pair in proposed.items():
        launched, withheld = (next(other for other in runs if runs[other] == runs[name]) for name in pair)
        shares = {str(day): share for day, share in rollouts[arm].shares.items()}
        tests[str(arm)] = AbTest(
            launched=str(launched),
            withheld=str(withheld),
            shares=shares,
            changes_system=bool(rollouts[arm].change),
        )
        needed |= {launched, withheld}
        if len(needed) > MAX_ARMS:
            raise error_at(rollouts[arm].at, f"with the arms that tests need, there are over {MAX_ARMS}")
    return tests
