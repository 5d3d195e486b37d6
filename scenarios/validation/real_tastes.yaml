title: Does a twin that is fitted to a log foretell what changes do to real tastes?
notes:
  - >-
    Every arm but the first is one change. They run in the true world, which `world.attraction.from` gives, and in worlds
    fitted to its log. All have a fixed audience and catalogue, and no content features.
days: 8
replicates: 30

world:
  items.content_noise: 2
  turnover.enabled: false
  newcomers.enabled: false
  churn.enabled: false
  visits.satisfaction_effect: 0

system:
  slate_size: 5
  recall.channels:
    two_tower: {use: two_tower, quota: 20}
    i2i: {use: i2i, quota: 10}
    hot: {use: hot, quota: 10}
  prerank.keep: 20

arms:
  today: {}
  hot list alone: {system: {recall.channels: {two_tower: null, i2i: null}, rank: null, rerank: null}}
  random slates: {system: {recall.channels: {two_tower: null, i2i: null, hot.use: random}, rank: null, rerank: null}}
  no two-tower channel: {system.recall.channels.two_tower: null}
  no i2i channel: {system.recall.channels.i2i: null}
  no hot channel: {system.recall.channels.hot: null}
  i2i by co-clicks: {system.recall.channels.i2i.by: co_clicks}
  co-clicks alone: {system: {recall.channels: {two_tower: null, hot: null, i2i.by: co_clicks}, rank: null}}
  recall of everything: {system: {recall.channels.two_tower.quota: 100, prerank: null}}
  a tight pre-rank cut: {system.prerank.keep: 6}
  no ranker: {system.rank: null}
  a ranker of item features: {system.rank: {use: logistic, features: [item]}}
  a neural ranker: {system.rank.use: neural}
  a slow ranker: {system.rank.learning_rate: 0.05}
  three epochs: {system.rank.epochs: 3}
  training every 4 days: {system.training.every_days: 4}
  no DPP: {system.rerank: null}
  a strong DPP: {system.rerank.theta: 0.15}
  10% random traffic: {system.placement.random: {use: random_traffic, share: 10%}}
  Thompson sampling: {system.explore.use: thompson}
  a pin on top: {system.placement.pin.use: pinned}
  a seen-filter: {system.hide_seen_days: 14}
