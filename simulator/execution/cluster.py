"""The workers of a Dask cluster. They get settings and give tables, and share no disk with the caller."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, field
from itertools import count
from threading import Event
from time import monotonic
from typing import Any
from uuid import uuid4

from simulator.core.errors import Fault, InputError
from simulator.execution.cluster_workers import Workers, by_name
from simulator.execution.pool import POLL_SECONDS, Outage, Pool
from simulator.execution.processor import Processor

CONNECT_SECONDS = 5
NO_WORKER_SECONDS = 60
NEWS_TOPIC = "funnelsim"


def _dask() -> Any:
    try:
        import distributed
    except ImportError as error:
        raise InputError("--cluster needs Dask: pip install 'funnelsim[cluster]'") from error
    return distributed


@contextmanager
def cluster_pool(address: str, most: int) -> Iterator[Pool]:
    dask = _dask()
    try:
        dask.comm.get_address_host_port(address)
    except (ValueError, NotImplementedError) as error:
        raise InputError(f"--cluster needs an address like tcp://host:8786, not '{address}'") from error
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False, name="funnelsim")
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    # Its log repeats, with tracebacks, what the faults below say.
    log = logging.getLogger("distributed.client")
    level = log.level
    log.setLevel(logging.CRITICAL + 1)
    try:
        yield ClusterPool(client, most)
    finally:
        with suppress(TimeoutError):
            client.close(timeout=CONNECT_SECONDS)
        log.setLevel(level)


@dataclass(eq=False)
class _Task:
    """One whose result stays stands for that result, so it can be sent again for those that need it."""

    key: int
    order: bytes
    state: tuple[Any, ...]
    stays: bool
    label: str = field(default_factory=lambda: f"funnelsim-{uuid4().hex}")
    """Each time that it is sent, its key in Dask is this and a number."""
    future: Any = None
    """None until it is sent."""
    worker: str = ""
    """The one that it was meant for."""
    names: list[str] = field(default_factory=list)
    """Dask's keys, of itself and of what it waits for."""

    @property
    def needs(self) -> list["_Task"]:
        return [each for each in self.state if isinstance(each, _Task)]


class ClusterPool:
    """The scheduler runs a dead worker's task again elsewhere, and a warm-up that was lost with it.

    A paused worker finishes what it has begun, and starts nothing. What waits there is taken back.
    """

    def __init__(self, client: Any, most: int) -> None:
        self._client, self._most, self._workers = client, most, Workers(client)
        self._tasks: list[_Task] = []
        self._days: dict[str, int] = {}
        self._numbers = count()
        self._begun: dict[str, str] = {}
        """By Dask's key, the worker that last began it."""
        self._occupied: set[str] = set()
        """The workers that can take no job, and are still at one."""
        self._last_hope, self._some_ended = monotonic(), Event()
        with self._watching():
            self._workers.refresh()
        client.subscribe_topic(NEWS_TOPIC, self._hear)

    @property
    def size(self) -> int:
        return min(self._most, len(self._workers.able) + len(self._occupied))

    @property
    def days_done(self) -> int:
        return sum(self._days.values())

    @property
    def processor(self) -> Processor | None:
        return self._workers.processor

    def submit(self, key: int, order: bytes, *state: Any, stays: bool = False) -> None:
        self._tasks.append(_Task(key, order, state, stays))
        self._days[self._tasks[-1].label] = 0
        with self._watching():
            self._hand_out()

    def finished(self) -> list[tuple[int, Any]]:
        if not any(task.future and task.future.done() for task in self._tasks):
            self._some_ended.wait(POLL_SECONDS)
        self._some_ended.clear()
        with self._watching():
            self._workers.refresh()
            for task in self._tasks:
                if task.future and task.future.done():
                    with suppress(TimeoutError):  # Its worker has just died, so it will run again.
                        kept = task.stays and task.future.status == "finished"
                        result = task if kept else task.future.result(NO_WORKER_SECONDS)
                        self._tasks.remove(task)
                        self._last_hope = monotonic()
                        return [(task.key, result)]
            self._take_back()
            self._hand_out()
        self._give_up_in_time()
        return []

    def _hand_out(self) -> None:
        # Left to itself, Dask would queue every arm on the worker that holds their warm-up.
        taken = {task.worker for task in self._tasks if task.future}
        free = [worker for worker in self._workers.able if worker not in taken]
        for task, worker in zip([task for task in self._tasks if not task.future], free, strict=False):
            self._send(task, worker)

    def _send(self, task: _Task, worker: str) -> None:
        for needed in task.needs:
            if not needed.future:
                self._send(needed, worker)
        name = f"{task.label}-{next(self._numbers)}"
        task.worker, task.names = worker, [name, *(needed.future.key for needed in task.needs)]
        assert self.processor
        task.future = self._client.submit(
            *(by_name(), "perform_remotely", name, self._workers.software, astuple(self.processor)),
            *(task.order, *(each.future if isinstance(each, _Task) else each for each in task.state)),
            key=name,
            workers=[worker],
            allow_other_workers=True,
        )
        task.future.add_done_callback(lambda _: self._some_ended.set())

    def _take_back(self) -> None:
        unable = list(self._workers.unable)
        held = self._client.processing() if unable else {}
        places = {name: worker for worker in unable for name in held.get(worker, ())}
        stuck = {name for name, worker in places.items() if self._begun.get(name) != worker}
        self._occupied = set()
        for task in [task for task in self._tasks if task.future]:
            if stuck.isdisjoint(task.names):
                self._occupied |= {places[name] for name in task.names if name in places}
                continue
            for each in (task, *task.needs):
                if each.future and (each is task or each.future.key in stuck):
                    each.future.cancel()
                    each.future = None

    def _give_up_in_time(self) -> None:
        if self.size:
            self._last_hope = monotonic()
        elif monotonic() - self._last_hope > NO_WORKER_SECONDS:
            reasons = "".join(f"{worker} {why}; " for worker, why in self._workers.unable.items())
            cure = (
                "restart them, with more memory if they lack it"
                if reasons
                else "start some with `dask worker`"
            )
            raise Outage(
                f"the cluster has had no worker that can work for {NO_WORKER_SECONDS} s; {reasons}{cure}"
            )

    def _hear(self, event: tuple[float, Any]) -> None:
        name, worker, days = event[1]
        label = name.rpartition("-")[0]
        if label in self._days:
            self._begun[name], self._days[label] = worker, max(self._days[label], days)

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except _dask().KilledWorker:
            raise Outage("one job killed each worker that ran it, perhaps for lack of memory") from None
        except (Fault, InputError):
            raise
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise Outage(f"the cluster failed: {error}") from error
            raise
