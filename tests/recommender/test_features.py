import numpy as np
import pytest
from worlds import FIXED_POPULATION, batch_for, job, watch

from simulator.recommender.features.basic import FEATURES

STILL = FIXED_POPULATION | {"world.turnover.enabled": False, "system.features.half_life_days": 1e6}


def test_features_follow_their_definitions():
    pages = watch(job(STILL))[1]
    _, batch = batch_for(STILL)
    view, items = batch.view, np.arange(80, dtype=np.int32)
    catalogue, settings = view.catalogue, view.feature_settings

    seen, log = np.zeros((10, 2)), []
    for page in pages:
        for (row, position), item in np.ndenumerate(page.served.slates):
            if item >= 0:
                click, overall = (
                    page.feedback.clicks[row, position],
                    (seen[position, 0] + 1) / (seen[position, 1] + 20),
                )
                expected = (seen[position, 0] + 20 * overall) / (seen[position, 1] + 20)
                log.append((page.requests.users[row], item, click, expected))
                seen[position] += (click, 1)
    users, shown, clicks, expected = map(np.array, zip(*log, strict=True))
    user = np.bincount(users, clicks).argmax()
    own, topic = users == user, catalogue.topic
    clicked = shown[own & clicks]

    def lift(rows, prior=settings.user_prior):
        return np.log((clicks[rows].sum() + prior) / (expected[rows].sum() + prior))

    profile = catalogue.content[clicked].sum(axis=0)
    nearest = (catalogue.content @ catalogue.content[clicked[-16:]].T).max(axis=1)
    wanted = {
        "item_lift": [lift(shown == item, settings.item_prior) for item in items],
        "item_format": catalogue.format - np.average(catalogue.format[shown], weights=expected),
        "topic_lift": [lift(own & (topic[shown] == each)) for each in topic],
        "topic_recent_share": [(topic[clicked[-16:]] == each).sum() / 16 for each in topic],
        "topic_is_tag": np.isin(topic, view.audience.tags[user]).astype(float),
        "user_lift": np.full(80, lift(own)),
        "format_lift": [lift(own & (catalogue.format[shown] == each)) for each in catalogue.format],
        "profile_match": catalogue.content @ profile / np.sqrt(profile @ profile + 1),
        "nearest_click": nearest if len(clicked) >= 16 else np.maximum(nearest, 0),
    }
    features = batch.features(np.tile(items, (len(batch.requests.users), 1)))[user]
    for name, values in wanted.items():
        assert features[:, FEATURES.index(name)] == pytest.approx(values, abs=1e-4), name
