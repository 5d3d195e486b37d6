"""A rough forecast of a job's time and memory, from its settings alone."""

from typing import NamedTuple

from simulator.core.batches import VISITS_AT_ONCE
from simulator.recommender.stages.roles import serving
from simulator.recommender.training.log import MAX_BYTES
from simulator.recommender.training.shadows import Upcoming
from simulator.scenario.job import Job, Setup
from simulator.world.schema import MECHANISMS


class Cost(NamedTuple):
    seconds: float
    bytes: int


def estimate(job: Job) -> Cost:
    starts = sorted(job.timeline)
    spans = zip(starts, [*starts[1:], job.days], strict=True)
    seconds = sum((end - start) * _seconds_a_day(job.timeline[start]) for start, end in spans)
    memory = (
        sum(_bytes(setup.model_copy(update={"system": system}), job.days) for system in setup.systems())
        for setup in job.timeline.values()
    )
    ahead = job.warmup.upcoming if job.warmup else job.upcoming(after_day=0)
    seconds += max(job.timeline) * _shadows_a_day(job.timeline[0], job.upcoming(after_day=0))
    return Cost(seconds, max(memory) + _shadow_bytes(job.timeline[0], ahead))


def estimate_warmup(job: Job) -> float:
    """Seconds. The oracle, a third of the work, rests until day 0."""
    if not (warmup := job.warmup):
        return 0.0
    return warmup.days * (
        _seconds_a_day(warmup.setup) * 2 / 3 + _shadows_a_day(warmup.setup, warmup.upcoming)
    )


def requests_a_day(setup: Setup) -> float:
    world, visits = setup.world, setup.world.visits
    pages = sum(visits.next_page**page for page in range(visits.max_pages))
    return world.users.count * min(0.7 * visits.per_day, world.ticks_per_day) * pages


def _candidates(setup: Setup) -> int:
    return sum(channel.quota for channel in setup.system.recall.channels.values() if channel.enabled)


def _seconds_a_day(setup: Setup) -> float:
    """The coefficients are rounded from timings on one core of a recent server."""
    world, system = setup.world, setup.system
    scans = sum(channel.enabled and channel.use == "two_tower" for channel in system.recall.channels.values())
    microseconds = 16 + 0.035 * _candidates(setup) + (0.0008 + 0.0007 * scans) * world.items.count
    rounds = world.ticks_per_day * world.visits.max_pages
    return requests_a_day(setup) * microseconds * 1e-6 + rounds * 1e-3 + world.items.count * 4e-6


def _shadows_a_day(setup: Setup, ahead: Upcoming) -> float:
    """Training a stage costs a twentieth of a day, and running a funnel half of one."""
    return _seconds_a_day(setup) * sum(0.5 if plan.funnel else 0.05 for plan in ahead.shadows.values())


def _shadow_bytes(setup: Setup, ahead: Upcoming) -> int:
    """Their models, the log of each funnel, and the further features in the serving system's log."""
    plans, slots = ahead.shadows.values(), setup.world.users.count + 2 * setup.world.items.count
    logs = sum(bool(plan.funnel) for plan in plans) + (
        ahead.schema.width > setup.system.feature_schema().width
    )
    each_log = _log_bytes(setup, setup.system.feature_schema().width) * max(
        ahead.schema.width / setup.system.feature_schema().width, 1
    )
    return int(sum(len(plan.stages) for plan in plans) * _model_bytes(setup) * slots + logs * each_log)


def _model_bytes(setup: Setup) -> int:
    """Of one stage, for each user."""
    training = setup.system.training
    return 100 * (3 + int(training.publish_after_days / training.every_days))


def _log_bytes(setup: Setup, width: int) -> float:
    examples = requests_a_day(setup) * setup.system.training.every_days * (setup.system.slate_size + 4)
    return min(examples * (16 + 4 * width), 1.5 * MAX_BYTES)


def _bytes(setup: Setup, days: int) -> int:
    world, system = setup.world, setup.system
    models = sum(stage.role != "merge" for stage in system.stages().values()) * _model_bytes(setup)
    growth = 1 + world.newcomers.enabled * world.newcomers.daily_share * days * (not world.churn.enabled)
    users = world.users.count * growth * (1600 + 12 * world.topics.count + models)
    joiners = sum(kind.daily_growth(world) for name, kind in MECHANISMS.items() if world.is_on(name))
    items = (
        world.items.count * (1 + joiners * days) * (1000 + 2 * models + 100 * days / world.turnover.life_days)
    )
    row, log = 16 + 4 * system.feature_schema().width, _log_bytes(setup, system.feature_schema().width)
    cut = system.prerank.keep if serving(system.rank) and system.prerank and system.prerank.enabled else None
    batch = min(VISITS_AT_ONCE, world.users.count * growth) * (
        40 * _candidates(setup) + 3 * row * min(cut or _candidates(setup), _candidates(setup))
    )
    return int(250e6 + users + items + log + batch)
