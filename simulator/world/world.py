"""The world as the engine drives it: a day begins, users visit, and they respond to slates.

This is the one place that calls the mechanisms' hooks, so their order is the order of these methods.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Doubles, Ints, aligned_copy, floats, ints, slots_of
from simulator.core.batches import MAX_SLATE, Requests, Served
from simulator.core.draws import Draws, uniform_pairs
from simulator.core.inbox import Inbox
from simulator.core.public import Turnover
from simulator.core.signals import SIGNALS, Feedback, LateSignal
from simulator.world.behaviour.arrivals import QUARTER_HOURS, Arrivals
from simulator.world.behaviour.attraction import Scene, slate_attraction
from simulator.world.behaviour.click_models import ClickModel
from simulator.world.behaviour.habits import absorb, rates_of
from simulator.world.late_signals import late_signals_of
from simulator.world.mechanisms.base import Mechanism
from simulator.world.oracle.catalogue_index import build_catalogue_index
from simulator.world.oracle.values import slate_values
from simulator.world.population.from_tables import FromTables
from simulator.world.population.items import appeal_on
from simulator.world.population.population import Population, Supply
from simulator.world.population.source import Generated
from simulator.world.population.tables import Table, tables_of
from simulator.world.schema import MECHANISMS, delays_in
from simulator.world.settings import CoreSettings
from simulator.world.truth import Asked, Luck, Response, Truth, Values

_PAR_SLATES, _PAR_SIZE = 20_000, 10


class World:
    def __init__(
        self, settings: CoreSettings, makeup: Draws, luck: Draws, tables: Mapping[str, Table]
    ) -> None:
        """`makeup` draws who and what there is; `luck` draws what they happen to do. `tables` go by name."""
        self.settings, self.makeup, self.luck = settings, makeup, luck
        own = tables_of(settings, tables)
        source = FromTables(settings, own, makeup) if own else Generated(settings, makeup)
        self.population = Population(settings, source, makeup, luck)
        self.mechanisms: dict[str, Mechanism] = {}
        """Those that have ever been on."""
        self.late_signals = Inbox[LateSignal]()
        self.par = 0.0
        """Clicks that a random slate got when the world began: the unit of satisfaction."""

    def begin_day(self, day: int) -> Turnover:
        self.day = day
        self._active = [self._mechanism(name) for name in MECHANISMS if self.settings.is_on(name)]
        self.delays = delays_in(self.settings)
        turnover, settings, population = self._turn_over(day), self.settings, self.population
        self.scene = population.source.shape_attraction(
            self._plain_scene(day), population.items, population.catalogue
        )
        for mechanism in self._active:
            self.scene = mechanism.shape_attraction(self.scene)
        appetite = self.scene.users.appetite
        np.power(appetite, (1 - settings.fatigue.recovery) * settings.fatigue.enabled, out=appetite)
        self._index = build_catalogue_index(self.scene, population.catalogue.live)
        self.par = self.par or self._measure_par()
        self._rates = rates_of(settings, self.par)
        for mechanism in self._active:
            self._rates = mechanism.shape_habits(self._rates)
        pace: Doubles = np.ones(QUARTER_HOURS)
        for mechanism in self._active:
            pace = mechanism.shape_day(pace)
        self._arrivals = Arrivals(day, settings.ticks_per_day, settings.visits.max_per_day, pace, self.luck)
        return turnover

    def visitors(self, tick: int) -> Iterator[tuple[int, Ints]]:
        """Spell by spell, the users who come in this tick, in the order that they arrive."""
        return self._arrivals.in_tick(tick, self.population.audience.id, self._wishes)

    def first_requests(self, users: Ints, tick: int, spell: int) -> Requests:
        requests = Requests(tick // self.settings.ticks_per_day, tick, spell, 0, users, ints(len(users), 0))
        for mechanism in self._active:
            requests = mechanism.begin_visit(requests)
        return requests

    def respond(self, requests: Requests, served: Served, asked: Asked) -> tuple[Feedback, Truth]:
        population, slates = self.population, served.slates
        truth, luck = self._truth_ahead(requests, served, asked), self._luck_of(requests, slates)
        clicks, watched = self._clicks(requests, slates, truth.attraction, luck), floats(*slates.shape)
        clicked = slates[clicks]
        watched[clicks] = population.catalogue.seconds[clicked] * luck("watch")[clicks] ** (
            1 - truth.attraction[clicks]
        )
        truth.signals.update(click=clicks, watch=watched)

        response = Response(requests, slates, luck, truth)
        for mechanism in self._active:
            mechanism.respond(response)
        absorb(self.scene, self._rates, requests, slates, clicks)
        np.add.at(population.items.clicks, clicked, 1)
        for signal, days in self.delays.items():
            for late in late_signals_of(signal, days * self.settings.ticks_per_day, response, population):
                self.late_signals.post(late.tick, late)
        return Feedback(
            {name: values for name, values in truth.signals.items() if not SIGNALS[name].late}
        ), truth

    def clicks_on(self, requests: Requests, slates: Ints) -> Bools:
        """The clicks that `respond` will give. It changes nothing."""
        attraction = slate_attraction(self.scene, requests, slates)
        return self._clicks(requests, slates, attraction, self._luck_of(requests, slates))

    def turns_page(self, requests: Requests) -> Bools:
        visits, ids = self.settings.visits, self.population.audience.id[requests.users]
        keenness = self._keenness(requests.users)
        chances = visits.next_page * keenness
        for mechanism in self._active:
            chances = mechanism.turn_page(requests, chances, keenness)
        chances = chances * (requests.page + 1 < visits.max_pages)
        return self.luck.uniform("next page", ids, requests.spell, requests.page) < chances

    def click_model(self, requests: Requests) -> ClickModel:
        model = self.settings.clicks
        for mechanism in self._active:
            model = mechanism.click_model(requests, model)
        return model

    def random_slates(self) -> tuple[Requests, Ints, Doubles]:
        """With their attraction. It leaves out satiation, so an arm without that keeps the same scale."""
        draws = self.makeup.uniforms("par", np.arange(_PAR_SLATES), 1 + _PAR_SIZE)
        users = (draws[:, 0] * self.settings.users.count).astype(np.int32)
        slates = (draws[:, 1:] * self.settings.items.count).astype(np.int32)
        scene, requests = (
            self.scene._replace(satiation=np.ones(_PAR_SIZE)),
            Requests(self.day, 0, 0, 0, users, ints(_PAR_SLATES, 0)),
        )
        return requests, slates, slate_attraction(scene, requests, slates)

    def _mechanism(self, name: str) -> Mechanism:
        if name not in self.mechanisms:
            self.mechanisms[name] = MECHANISMS[name](self)
            self.mechanisms[name].reset_slots(self.population.every_slot)
        return self.mechanisms[name]

    def _turn_over(self, day: int) -> Turnover:
        settings, population = self.settings, self.population
        for mechanism in () if population.is_new else self._active:
            mechanism.take_stock(day)
        staying, works = population.retirements(day, settings)
        for mechanism in self._active:
            works = mechanism.choose_works(day, works)
        supply = Supply(staying, *population.make(day, works, settings))
        for mechanism in self._active:
            supply = mechanism.revise_supply(day, supply)
        turnover = population.turn_over(day, supply, settings)
        for name in MECHANISMS:
            if name in self.mechanisms:
                self.mechanisms[name].reset_slots(turnover.vacancies)
        return turnover

    def _plain_scene(self, day: int) -> Scene:
        settings, population, catalogue = self.settings, self.population, self.population.catalogue
        kept = settings.satiation.keep if settings.satiation.enabled else 1.0
        return Scene(
            users=population.users,
            recent=population.recent,
            vector=aligned_copy(population.items.vector * population.items.length[:, None]),
            appeal=appeal_on(day, catalogue, population.items, population.topics, settings.attraction),
            format=catalogue.format,
            group=catalogue.topic,
            directions=population.topics.directions,
            birth_day=catalogue.birth_day,
            match=settings.attraction.match,
            repeat_after_days=settings.attraction.repeat_after_days,
            satiation=kept ** np.arange(MAX_SLATE + 1, dtype=np.float64),
        )

    def _truth_ahead(self, requests: Requests, served: Served, asked: Asked) -> Truth:
        """What is so before anyone clicks."""
        model, slates = self.click_model(requests), served.slates
        if asked.values and model.best_first:
            truth = Truth(*self._values(self.scene, requests, served, asked.sample))
        else:
            unknown = Values(*np.full((len(Values._fields), len(slates)), np.nan))
            truth = Truth(unknown, slate_attraction(self.scene, requests, slates))
        if (
            asked.enjoyment_values
            and model.best_first
            and model.fixed_attention
            and len(self.scene.enjoyable.items)
        ):
            scene = self.scene._replace(times_enjoyment=True)
            truth.enjoyment_values = self._values(scene, requests, served, asked.sample)[0]
        if asked.chances:
            alone = slate_attraction(self.scene._replace(satiation=np.ones(MAX_SLATE)), requests, slates)
            truth.click_chances = model.click_chances(truth.attraction)
            top = self.click_model(requests._replace(earlier=requests.earlier[:, :0]))
            truth.click_chances_on_top = top.click_chances(alone[..., None])[..., 0]
        return truth

    def _values(
        self, scene: Scene, requests: Requests, served: Served, sample: float
    ) -> tuple[Values, Doubles]:
        """With the attraction of what is shown. The sample is keyed, so arms measure the same requests."""
        model = self.click_model(requests)
        if sample == 1:
            return slate_values(scene, self._index, model, requests, served)
        ids = self.population.audience.id[requests.users]
        rows = slots_of(self.luck.uniform("regret", ids, requests.spell, requests.page) < sample)
        own = served._replace(
            recalled=served.recalled[rows], ranked=served.ranked[rows], slates=served.slates[rows]
        )
        values = np.full((len(Values._fields), len(ids)), np.nan)
        values[:, rows] = slate_values(scene, self._index, model, requests.rows(rows), own)[0]
        return Values(*values), slate_attraction(scene, requests, served.slates)

    def _clicks(self, requests: Requests, slates: Ints, attraction: Doubles, luck: Luck) -> Bools:
        return np.asarray(self.click_model(requests).clicks(attraction, luck) & (slates != EMPTY))

    def _luck_of(self, requests: Requests, slates: Ints) -> Luck:
        user_ids, works = self.population.audience.id[requests.users], self.population.items.origin[slates]
        return lambda purpose: uniform_pairs(
            self.luck.keys(purpose, user_ids, requests.spell, requests.page), works
        )

    def _wishes(self, pace: float) -> tuple[Ints, Doubles]:
        users, visits = self.population.users, self.settings.visits
        active = slots_of(users.active)
        wanted = (
            float(pace)
            * visits.per_day
            / visits.max_per_day
            * users.activity[active]
            * self._keenness(active)
        )
        for mechanism in self._active:
            wanted = mechanism.wish_to_visit(active, wanted)
        return active, wanted

    def _keenness(self, users: Ints) -> Doubles:
        """1 for a user who is as satisfied as a newcomer, and less below that."""
        lacking = np.maximum(
            1 - self.population.users.satisfaction[users] / self.settings.satisfaction.start, 0
        )
        return np.asarray(1 - self.settings.visits.satisfaction_effect * lacking, np.float64)

    def _measure_par(self) -> float:
        requests, _, attraction = self.random_slates()
        return max(float(self.click_model(requests).click_chances(attraction).sum(axis=1).mean()), 1e-9)
