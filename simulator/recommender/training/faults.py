"""What goes wrong between an impression and the log: parts of it are lost, or come late."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import field_validator

from simulator.core.arrays import EMPTY, Bools, Ints, Longs
from simulator.core.batches import Requests
from simulator.core.draws import uniform_pairs
from simulator.core.errors import unknown_name
from simulator.core.public import UserFilter
from simulator.core.settings import Settings, Share, setting
from simulator.core.signals import SIGNALS, Feedback, LateSignal
from simulator.recommender.serving.view import View
from simulator.recommender.training.log import Page

MAX_DELAY_HOURS = 720


def in_ticks(hours: float, ticks_per_day: int) -> int:
    """Rounded up."""
    return math.ceil(hours * ticks_per_day / 24 - 1e-9)


class Fault(Settings):
    share: Share
    signal: str | None = setting(None, "Only this signal. Default: whole requests.")
    users: UserFilter = setting(UserFilter(), "Whose log it strikes.")

    @field_validator("signal")
    @classmethod
    def _check_signal(cls, signal: str | None) -> str | None:
        if signal is not None and signal not in SIGNALS:
            raise ValueError(unknown_name("signal", signal, SIGNALS))
        return signal

    def strikes(self, requests: Requests, slates: Ints, feedback: Feedback, view: View) -> Bools:
        """For each impression. If it is of one signal, only those that had it."""
        if self.signal and self.signal not in feedback:
            return np.zeros(slates.shape, np.bool_)
        keys = self._keys(view.audience.id[requests.users], requests.when, view)
        others = view.catalogue.id[slates] * bool(self.signal)
        struck = (uniform_pairs(keys, others) < self.share) & self.users.users(
            requests.users, view.audience, view.day
        )[:, None]
        return np.asarray(struck & (feedback[self.signal] != 0 if self.signal else slates != EMPTY))

    def strikes_late(self, late: LateSignal, view: View) -> Bools:
        if self.signal != late.signal:
            return np.zeros(len(late.user_ids), np.bool_)
        audience = view.audience
        covered = audience.id[
            self.users.users(np.arange(len(audience.id), dtype=np.int32), audience, view.day)
        ]
        draws = uniform_pairs(self._keys(late.user_ids, late.shown, view), late.item_ids[:, None].copy())
        return np.asarray((draws[:, 0] < self.share) & np.isin(late.user_ids, covered))

    def _keys(self, user_ids: Longs, when: tuple[int, int, int], view: View) -> Longs:
        return view.draws.keys(type(self).__name__, user_ids, *when[1:])


class Loss(Fault):
    """A lost signal reads as none. A lost click takes its watch time and reactions along."""

    share: Share = setting(0.0, "Of the requests, or of that signal.")


class Delay(Fault):
    """An impression waits for its signals, so one whose signal is late is late with it."""

    hours: float = setting(0.0, "By how much.", ge=0, le=MAX_DELAY_HOURS)
    share: Share = setting(1.0, "Of the requests, or of that signal.")


class Report(NamedTuple):
    """Of one page, as it reaches the platform."""

    feedback: Feedback
    lost: Bools | None = None
    late: Bools | None = None
    """These two are of each impression, and None if there are none."""

    def parts(self, page: Page, hours: float) -> list[tuple[float, Page]]:
        """Each with the hours by which it is late."""
        if self.late is None:
            return [(0, page)]
        prompt = ~self.late & (page.shown.items != EMPTY)
        late_orders = page.only(self.late & ~prompt.any(axis=1, keepdims=True)).orders
        rest = page.only(self.late)._replace(orders=late_orders)
        return [(0, page.only(prompt)), (hours, rest)] if prompt.any() else [(hours, rest)]


class LogSettings(Settings):
    """Faults of the log that features, models and tests are made from. Metrics are not touched."""

    lost: Loss = Loss()
    late: Delay = Delay()

    def report(self, requests: Requests, slates: Ints, feedback: Feedback, view: View) -> Report:
        lost = late = None
        if self.lost.share:
            struck, signal = self.lost.strikes(requests, slates, feedback, view), self.lost.signal
            gone = [
                name
                for name in feedback
                if signal in (None, name)
                or (signal == "click" and name in SIGNALS and SIGNALS[name].after_click)
            ]
            feedback = Feedback(feedback | {name: feedback[name] * ~struck for name in gone})
            lost = None if signal else struck
        if self.late.hours:
            late = self.late.strikes(requests, slates, feedback, view)
        return Report(feedback, lost, late if late is not None and late.any() else None)

    def report_late(self, signal: LateSignal, view: View, ticks_per_day: int) -> list[LateSignal]:
        """Its parts, each with the tick at which it comes."""
        if self.lost.share:
            signal = signal.rows(~self.lost.strikes_late(signal, view))
        parts = [signal]
        if self.late.hours:
            struck, tick = (
                self.late.strikes_late(signal, view),
                signal.tick + in_ticks(self.late.hours, ticks_per_day),
            )
            parts = [signal.rows(~struck), signal.rows(struck)._replace(tick=tick)]
        return [part for part in parts if len(part.user_ids)]
