"""The world's settings. The defaults are the one default world."""

from pydantic import SerializeAsAny

from simulator.core.settings import Settings, Share, setting
from simulator.world.behaviour.click_models import ClickModel, PositionBased

MAX_PEAKS, MAX_PAGES, MAX_ITEMS, MAX_LIFE_DAYS = 5, 20, 1_000_000, 1e5
FOUNDING = ("ticks_per_day", "topics", "users", "items", "creators")
"""What the world is made of. These cannot change once it runs."""


class Mechanism(Settings):
    enabled: bool = setting(True, "Switches the mechanism on or off.")


class TopicSettings(Settings):
    """Directions in a 16-dimensional space, with audiences of very unequal size."""

    count: int = setting(20, "Number of topics.", ge=1, le=200)
    skew: float = setting(0.8, "Zipf exponent of audience and catalogue sizes.", (0.4, 1.2), ge=0, le=5)
    appeal_spread: float = setting(0.2, "Spread of general appeal, in log-odds.", (0, 0.5), ge=0, le=5)


class UserSettings(Settings):
    """Who the users are."""

    count: int = setting(2000, "Users at the start.", ge=1, le=2_000_000)
    max_peaks: int = setting(5, "A user has from 1 to this many interest peaks.", (2, 5), ge=1, le=MAX_PEAKS)
    peak_noise: float = setting(0.12, "Noise around a peak's topic, per dimension.", (0.06, 0.2), ge=0, le=2)
    taste_spread: float = setting(
        1.0, "How strongly users prefer short or long items, in log-odds.", (0.2, 1.2), ge=0, le=5
    )
    activity_spread: float = setting(
        0.8, "Log-normal spread of how often users visit.", (0.4, 1.2), ge=0, le=3
    )
    sensitivity_spread: float = setting(
        0.8, "Log-normal spread of how much price and relevance matter.", (0.3, 1.2), ge=0, le=3
    )
    tag_accuracy: Share = setting(0.6, "Chance that a public tag names one of the user's peaks.", (0.3, 0.9))


class ItemSettings(Settings):
    """What the catalogue holds."""

    count: int = setting(2000, "Live items; with creators, at the start.", ge=1, le=MAX_ITEMS)
    topic_noise: float = setting(
        0.12, "Noise around an item's topic, per dimension.", (0.06, 0.2), ge=0, le=2
    )
    content_noise: float = setting(
        0.175, "Further noise in the public content vector, per dimension.", (0.05, 0.3), ge=0, le=2
    )
    long_share: Share = setting(0.5, "Share of items in the long format.", (0.2, 0.8))
    premium_share: Share = setting(0.1, "Share of items flagged `premium`.", (0.02, 0.3))
    premium_signal: Share = setting(
        0.7, "Correlation with quality of the score behind that flag.", (0.3, 0.9)
    )
    price_spread: float = setting(
        0.6, "Log-normal spread of prices. Premium items cost double.", (0.3, 1), ge=0, le=3
    )
    bid_spread: float = setting(0.5, "Log-normal spread of bids, around a median of 1.", (0.2, 1), ge=0, le=3)


class AttractionSettings(Settings):
    """The log-odds of a click on an item that is looked at. A weight of 0 switches its term off."""

    base: float = setting(-5.0, "Log-odds with every other term at 0.", (-6, -4.5), ge=-15, le=5)
    match: float = setting(4.0, "Weight of the match with the user's best peak.", (2.5, 5), ge=0, le=15)
    quality: float = setting(0.6, "Weight of true quality, which is standard normal.", (0.3, 1), ge=0, le=5)
    freshness: float = setting(0.5, "Bonus of a new item.", (0, 1), ge=0, le=5)
    fresh_days: float = setting(10.0, "Typical days for that bonus to fall to 37%.", (3, 30), ge=0.01, le=1e4)
    repeat_after_days: int = setting(
        14, "Days before a user may click an item again.", (7, 30), ge=0, le=3650
    )


class SatiationSettings(Mechanism):
    """Each further item of one topic on a slate attracts less."""

    keep: Share = setting(0.85, "ρ: the j-th item of a topic keeps ρ^(j−1) of its attraction.", (0.7, 0.95))


class FatigueSettings(Mechanism):
    """Clicks tire a user of a topic: attraction is multiplied by exp(−fatigue)."""

    per_click: float = setting(0.03, "Fatigue added by a click.", (0, 0.1), ge=0, le=5)
    recovery: Share = setting(0.3, "Share of fatigue lost each day.", (0.1, 0.6))


class WatchSettings(Settings):
    """Watch time after a click: a share of the item's length that rises with its attraction."""

    short_seconds: float = setting(30.0, "Median length of a short item.", (15, 60), gt=0, le=1e5)
    long_seconds: float = setting(300.0, "Median length of a long item.", (120, 900), gt=0, le=1e5)


class DriftSettings(Mechanism):
    """Interests move toward what was consumed."""

    pull: Share = setting(0.01, "How far a click turns the nearest peak toward the item.", (0, 0.03))
    narrowing: Share = setting(0.01, "Share of weight that a click moves to that peak.", (0, 0.03))


class SatisfactionSettings(Settings):
    """A moving average of clicks a request, in multiples of what random slates would get in this world."""

    start: float = setting(2.3, "A newcomer's satisfaction.", (1.5, 3), gt=0, le=100)
    rate: Share = setting(0.2, "Weight of the latest request.", (0.05, 0.3))


class VisitSettings(Settings):
    """How often users come, and how many pages they stay for."""

    per_day: float = setting(1.6, "Mean wish to visit a day; a tick holds one visit.", (0.5, 3), gt=0, le=100)
    next_page: Share = setting(0.6, "Chance that a satisfied user turns a page.", (0.3, 0.75))
    max_pages: int = setting(5, "Most pages in a visit.", ge=1, le=MAX_PAGES)
    satisfaction_effect: Share = setting(
        0.5, "Share of visits and page turns that a wholly unsatisfied user gives up.", (0.1, 0.8)
    )


class ChurnSettings(Mechanism):
    """Users leave for good, and unhappy ones sooner."""

    base: Share = setting(0.002, "Daily chance that anyone leaves.", (0.001, 0.005))
    unhappy: Share = setting(0.04, "Further daily chance for a user far below the threshold.", (0.01, 0.08))
    threshold: float = setting(1.15, "Satisfaction at which half of that applies.", (0.7, 1.5), gt=0, le=100)


class NewcomerSettings(Mechanism):
    """New users join at a steady rate, whatever the recommender does."""

    daily_share: Share = setting(0.005, "Newcomers a day, as a share of `users.count`.", (0.002, 0.01))


class TurnoverSettings(Mechanism):
    """Items retire. A new one arrives for each, unless creators supply them."""

    life_days: float = setting(60.0, "Mean life of an item.", (15, 180), ge=1, le=MAX_LIFE_DAYS)


class CommerceSettings(Mechanism):
    """Items are for sale. A click converts with the log-odds below, and the news comes late."""

    enabled: bool = setting(False, "Switches the mechanism on or off.")
    base: float = setting(-1.8, "Log-odds of a sale with every other term at 0.", (-4, -1.5), ge=-15, le=5)
    quality: float = setting(0.3, "Weight of true quality.", (0, 0.6), ge=0, le=5)
    appeal_spread: float = setting(0.6, "Spread of what sells but draws no clicks.", (0.3, 1), ge=0, le=5)
    price: float = setting(0.6, "Weight against log price, for the median user.", (0.3, 1.2), ge=0, le=5)
    premium_aversion: float = setting(
        0.6, "Log-odds of a click that the median user takes off a premium item.", (0, 1), ge=0, le=10
    )
    delay_days: float = setting(1.0, "Mean delay until a sale is known.", (0.1, 3), ge=0, le=60)
    deep: Share = setting(
        0.4, "A sale goes deep, as a subscription does, with this chance × attraction.", (0.1, 0.8)
    )


class SearchSettings(Mechanism):
    """A visit may carry a query, to which each item has one of four levels of relevance."""

    enabled: bool = setting(False, "Switches the mechanism on or off.")
    share: Share = setting(0.8, "Share of visits that have a query.", (0.1, 1))
    penalty: float = setting(
        2.0, "Log-odds that the median user takes off an irrelevant item.", (1, 4), ge=0, le=20
    )
    query_noise: float = setting(
        0.1, "Noise of the query around the intent, per dimension.", (0.05, 0.2), ge=0, le=2
    )
    rated_share: Share = setting(
        0.05, "Share of the exposures for a query that a rater labels.", (0.001, 0.1)
    )
    rating_accuracy: Share = setting(0.85, "Chance that a rater does not slip by one level.", (0.7, 0.95))


class CreatorSettings(Mechanism):
    """Items come from creators, so the catalogue grows and shrinks with their number."""

    enabled: bool = setting(False, "Switches the mechanism on or off.")
    items_each: float = setting(10.0, "Live items that a creator keeps up.", (3, 30), ge=1, le=1000)
    skill_share: Share = setting(
        0.5, "Share of the variance of quality that is the creator's skill.", (0.2, 0.8)
    )


class IncomeSettings(Settings):
    """What creators earn. A click pays 1."""

    per_sale: float = setting(3.0, "Pay for a sale.", (1, 10), ge=0, le=1e4)
    per_deep: float = setting(10.0, "Further pay for one that goes deep.", (3, 30), ge=0, le=1e4)
    rate: Share = setting(
        0.1, "Weight of the latest day in what a creator thinks that an item pays.", (0.03, 0.3)
    )


class CreatorTurnoverSettings(Mechanism):
    """Creators leave, the ill paid sooner, and new ones join at a steady rate."""

    base: Share = setting(0.002, "Daily chance that anyone leaves.", (0.001, 0.005))
    unpaid: Share = setting(0.03, "Further daily chance for a creator far below the threshold.", (0.01, 0.06))
    threshold: float = setting(
        1.5,
        "An item's daily pay at which half of that applies, in multiples of the clicks that it would get "
        "if each visit were one random slate.",
        (0.7, 2.5),
        gt=0,
        le=1000,
    )
    daily_joiners: Share = setting(0.008, "New creators a day, as a share of the first.", (0.003, 0.015))


class TopicChasingSettings(Mechanism):
    """A creator looks at a random topic, and moves there with the chance 1 − own topic's pay / its pay."""

    daily_chance: Share = setting(0.03, "Chance that a creator looks on a day.", (0.005, 0.1))


class ReuploadSettings(Mechanism):
    """Some authors take a flop down and post it again under a new id."""

    enabled: bool = setting(False, "Switches the mechanism on or off.")
    authors: Share = setting(0.3, "Share of authors who do.", (0.05, 0.5))
    after_days: int = setting(5, "Age at which an item is judged.", (3, 10), ge=1, le=3650)
    flop: Share = setting(
        0.5, "A flop has under this share of the mean clicks of items of its age.", (0.2, 0.8)
    )
    max_times: int = setting(3, "Most re-uploads of one work.", (1, 5), ge=1, le=1000)
    disguise: float = setting(
        0.1, "Noise added to its content vector, per dimension.", (0.03, 0.15), ge=0, le=2
    )


class WorldSettings(Settings):
    """Everything that is hidden from the recommender."""

    ticks_per_day: int = setting(4, "Steps in a day.", ge=1, le=96)
    topics: TopicSettings = TopicSettings()
    users: UserSettings = UserSettings()
    items: ItemSettings = ItemSettings()
    attraction: AttractionSettings = AttractionSettings()
    satiation: SatiationSettings = SatiationSettings()
    fatigue: FatigueSettings = FatigueSettings()
    clicks: SerializeAsAny[ClickModel] = setting(PositionBased(), "How attention falls down a slate.")
    watch: WatchSettings = WatchSettings()
    commerce: CommerceSettings = CommerceSettings()
    search: SearchSettings = SearchSettings()
    drift: DriftSettings = DriftSettings()
    satisfaction: SatisfactionSettings = SatisfactionSettings()
    visits: VisitSettings = VisitSettings()
    churn: ChurnSettings = ChurnSettings()
    newcomers: NewcomerSettings = NewcomerSettings()
    turnover: TurnoverSettings = TurnoverSettings()
    creators: CreatorSettings = CreatorSettings()
    income: IncomeSettings = IncomeSettings()
    creator_turnover: CreatorTurnoverSettings = CreatorTurnoverSettings()
    topic_chasing: TopicChasingSettings = TopicChasingSettings()
    reupload: ReuploadSettings = ReuploadSettings()
