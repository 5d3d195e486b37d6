"""What runs in a Dask worker. Only plain data comes and goes, so the scheduler needs no funnelsim."""

from dataclasses import astuple
from threading import Lock
from typing import Any

from distributed import get_worker

from simulator.core.errors import Fault
from simulator.execution.cluster import NEWS_TOPIC
from simulator.execution.cluster_workers import refuse_other_processor, refuse_other_software
from simulator.execution.processor import Processor, own_processor
from simulator.execution.software import software
from simulator.execution.tasks import perform
from simulator.plugins.loading import forget_received_plugins

__all__ = ["perform_remotely", "processor", "software"]

_ONE_AT_A_TIME = Lock()
"""Plug-ins are loaded for the whole process, and jobs in threads would only share one core."""


def processor() -> tuple[str, ...]:
    return astuple(own_processor())


def perform_remotely(
    name: str, callers: dict[str, str], others: tuple[str, str], order: bytes, *state: bytes | None
) -> Any:
    worker, days = get_worker(), 0
    # The scheduler may hand a task to a worker that the caller has not yet seen.
    refuse_other_software(worker.address, software(), callers)
    refuse_other_processor(worker.address, own_processor(), Processor(*others))

    def tell() -> None:
        worker.log_event(NEWS_TOPIC, [name, worker.address, days])

    def on_day() -> None:
        nonlocal days
        days += 1
        if worker.state.tasks[name].state == "cancelled":  # Dask cannot stop a thread, so it stops itself.
            raise Fault("the run was stopped")
        tell()

    tell()
    with _ONE_AT_A_TIME:
        forget_received_plugins()
        return perform(order, on_day, *state)
