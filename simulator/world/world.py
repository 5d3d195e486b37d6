"""The world as the engine drives it: a day begins, users visit, and they respond to slates."""

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Doubles, Ints, aligned_copy, ints, slots_of
from simulator.core.batches import MAX_SLATE, Feedback, Requests, Sales, Served
from simulator.core.draws import Draws, uniform_pairs
from simulator.core.public import Turnover
from simulator.world.behaviour.attraction import Scene, slate_attraction
from simulator.world.behaviour.click_models import Luck
from simulator.world.behaviour.habits import absorb, rates_of
from simulator.world.mechanisms.commerce import Commerce
from simulator.world.mechanisms.search import form_queries, levels_of, rate
from simulator.world.oracle.catalogue_index import build_catalogue_index
from simulator.world.oracle.values import Values, slate_values
from simulator.world.population.items import appeal_on
from simulator.world.population.population import Population
from simulator.world.settings import WorldSettings

_PAR_SLATES, _PAR_SIZE = 20_000, 10


class World:
    def __init__(self, settings: WorldSettings, makeup: Draws, luck: Draws) -> None:
        """`makeup` draws who and what there is; `luck` draws what they happen to do."""
        self.settings, self._makeup, self._luck = settings, makeup, luck
        self.population = Population(settings, makeup, luck)
        self._commerce = Commerce()
        self.par = 0.0
        """Clicks that a random slate got when the world began: the unit of satisfaction."""

    def begin_day(self, day: int) -> Turnover:
        settings, population = self.settings, self.population
        turnover = population.turn_over(day, settings, self.par)
        users, catalogue = population.users, population.catalogue
        np.power(
            users.appetite, (1 - settings.fatigue.recovery) * settings.fatigue.enabled, out=users.appetite
        )
        self.scene = Scene(
            users=users,
            recent=population.recent,
            vector=aligned_copy(population.items.vector),
            appeal=appeal_on(day, catalogue, population.items, population.topics, settings.attraction),
            format=catalogue.format,
            topic=catalogue.topic,
            birth_day=catalogue.birth_day,
            match=settings.attraction.match,
            repeat_after_days=settings.attraction.repeat_after_days,
            satiation=(settings.satiation.keep if settings.satiation.enabled else 1.0)
            ** np.arange(MAX_SLATE + 1, dtype=np.float64),
            premium=catalogue.premium,
            premium_aversion=settings.commerce.premium_aversion * settings.commerce.enabled,
            irrelevance=settings.search.penalty * settings.search.enabled,
        )
        self._shelves = build_catalogue_index(self.scene, catalogue.live, population.topics)
        self.par = self.par or self._measure_par(day)
        self._rates = rates_of(settings, self.par)
        return turnover

    def visitors(self, tick: int) -> Ints:
        """The users who come in this tick, in the order that they arrive."""
        users, ids = self.population.users, self.population.audience.id
        active = slots_of(users.active)
        wish = self.settings.visits.per_day / self.settings.ticks_per_day * users.activity[active]
        coming = self._luck.uniform("visit", ids[active], tick) < -np.expm1(-wish * self._keenness(active))
        return self._luck.shuffled("arrival", active[coming], ids, tick)

    def first_requests(self, users: Ints, tick: int) -> Requests:
        requests = Requests(tick // self.settings.ticks_per_day, tick, 0, users, ints(len(users), 0))
        if not self.settings.search.enabled:
            return requests
        return requests._replace(
            queries=form_queries(self.settings.search, self.population, users, tick, self._luck)
        )

    def late_feedback(self, tick: int) -> list[Sales]:
        return self._commerce.arrivals(tick)

    def respond(self, requests: Requests, served: Served, appraised: bool) -> tuple[Feedback, Values | None]:
        settings, population, slates, audit = self.settings, self.population, served.slates, served.audit
        if appraised and settings.clicks.best_first:
            values, attraction = slate_values(self.scene, self._shelves, settings.clicks, requests, served)
        else:
            values, attraction = None, slate_attraction(self.scene, requests, slates)
        luck = self._luck_of(requests, slates)
        clicks = self._clicks(slates, attraction, luck)
        clicked, watched = slates[clicks], np.zeros(slates.shape, np.float32)
        watched[clicks] = population.catalogue.seconds[clicked] * luck("watch")[clicks] ** (
            1 - attraction[clicks]
        )
        absorb(self.scene, self._rates, requests, slates, clicks)
        np.add.at(population.items.clicks, clicked, 1)
        feedback = Feedback(clicks, watched)
        if settings.commerce.enabled:
            audit["spend"] = self._commerce.sell(settings, population, requests, slates, clicks, luck)
            audit["deep"] = (audit["spend"] > 0) & (luck("deep") < settings.commerce.deep * attraction)
        if population.creators:
            sales = settings.income.per_sale * (audit.get("spend", 0) > 0)
            audit["income"] = clicks + sales + settings.income.per_deep * audit.get("deep", 0)
            np.add.at(population.items.earned, clicked, audit["income"][clicks])
        if settings.search.enabled:
            audit["levels"] = levels_of(population, requests, slates)
            feedback = feedback._replace(ratings=rate(settings.search, audit["levels"], luck))
        return feedback, values

    def clicks_on(self, requests: Requests, slates: Ints) -> Bools:
        """The clicks that `respond` will give. It changes nothing."""
        attraction = slate_attraction(self.scene, requests, slates)
        return self._clicks(slates, attraction, self._luck_of(requests, slates))

    def truth_of(self, requests: Requests, slates: Ints) -> dict[str, Doubles]:
        """Each slot's chance of a click, and the chance that its item would have had at the top."""
        chances, alone = self.settings.clicks.click_chances, self.scene._replace(satiation=np.ones(MAX_SLATE))
        return {
            "true_chances": chances(slate_attraction(self.scene, requests, slates)),
            "true_chances_on_top": chances(slate_attraction(alone, requests, slates)[..., None])[..., 0],
        }

    def turns_page(self, requests: Requests) -> Bools:
        visits, ids = self.settings.visits, self.population.audience.id[requests.users]
        chance = visits.next_page * self._keenness(requests.users) * (requests.page + 1 < visits.max_pages)
        return self._luck.uniform("next page", ids, requests.tick, requests.page) < chance

    def _clicks(self, slates: Ints, attraction: Doubles, luck: Luck) -> Bools:
        return np.asarray(self.settings.clicks.clicks(attraction, luck) & (slates != EMPTY))

    def _luck_of(self, requests: Requests, slates: Ints) -> Luck:
        user_ids, works = self.population.audience.id[requests.users], self.population.items.origin[slates]
        return lambda purpose: uniform_pairs(
            self._luck.keys(purpose, user_ids, requests.tick, requests.page), works
        )

    def _keenness(self, users: Ints) -> Doubles:
        """1 for a user who is as satisfied as a newcomer, and less below that."""
        lacking = np.maximum(
            1 - self.population.users.satisfaction[users] / self.settings.satisfaction.start, 0
        )
        return np.asarray(1 - self.settings.visits.satisfaction_effect * lacking, np.float64)

    def _measure_par(self, day: int) -> float:
        """Without satiation, so that an arm that switches it off keeps the same scale."""
        draws = self._makeup.uniforms("par", np.arange(_PAR_SLATES), 1 + _PAR_SIZE)
        users = (draws[:, 0] * self.settings.users.count).astype(np.int32)
        slates = (draws[:, 1:] * self.settings.items.count).astype(np.int32)
        scene = self.scene._replace(satiation=np.ones(_PAR_SIZE))
        attraction = slate_attraction(scene, Requests(day, 0, 0, users, ints(_PAR_SLATES, 0)), slates)
        return max(float(self.settings.clicks.click_chances(attraction).sum(axis=1).mean()), 1e-9)
