title: Does an exposure floor pay for itself on a mature system?
notes:
  - >-
    After 30 days of the default system, every item is promised N exposures within 5 days, in slots 3, 6 and 9.
    Items that are already live are owed it too.
  - >-
    The default system can find a new item by its content and freshness, before anyone has clicked it. The
    hot arms switch that off: from day 0 they recall by smoothed CTR alone, so an item needs a record to be found.
warmup: {days: 25}
days: 28
replicates: 8

world:
  users: {count: 600}
  items: {count: 1500}

system:
  placement:
    floor: {use: exposure_floor, seek_fans: true, enabled: false}

sweep:
  system.placement.floor.exposures: [10, 30, 100, 1000]

arms:
  none: {}
  floor: {system.placement.floor.enabled: true}
  hot_none:
    system.recall.channels: {two_tower: null, i2i: null, hot.quota: 60}
    system.prerank: null
  hot_floor: {like: hot_none, system.placement.floor.enabled: true}

segments:
  new_items: {items: {age_days: [0, 5]}}

claims:
  - {say: A floor of 10 costs next to nothing, metric: clicks_per_user, days: [8, 28], arm: floor, at: {system.placement.floor.exposures: 10}, expect: same, within: 3%}

charts:
  - {kind: dose, arms: [none, floor], days: [8, 28], metrics: [clicks_per_user, regret, exposure_gini, quality_correlation]}
  - {kind: dose, arms: [hot_none, hot_floor], days: [8, 28], metrics: [clicks_per_user, regret, exposure_gini, quality_correlation]}
