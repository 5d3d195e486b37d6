"""Which jobs start from the same warm-up."""

from collections.abc import Sequence

from simulator.scenario.job import Job


def fork_groups(jobs: Sequence[Job]) -> list[list[int]]:
    """The indices of one study's jobs, grouped by the state that they start from."""
    groups: dict[object, list[int]] = {}
    for index, job in enumerate(jobs):
        groups.setdefault((job.replicate, job.warmup and job.warmup.setup.model_dump_json()), []).append(
            index
        )
    return list(groups.values())
