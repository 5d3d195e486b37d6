title: What does training more often buy?
notes:
  - >-
    Models start untrained, and are trained every hour, every 6 hours, daily or weekly. The counts behind the features
    are kept up alike in every arm, so only the models differ.
  - >-
    In the fast world items live for a week and topics flare up. In the still world, the control, nobody and nothing
    comes, goes or changes. Every replicate has the same users and items, so that luck can be measured.
days: 28
replicates: 6
same_world: true

world:
  ticks_per_day: 24
  users: {count: 600}
  items: {count: 1500}

arms:
  usual: {}
  fast:
    world: {turnover.life_days: 7, trends: {enabled: true, every_days: 20}}
  still:
    world:
      turnover.enabled: false
      newcomers.enabled: false
      churn.enabled: false
      drift.enabled: false
      attraction.freshness: 0

sweep:
  system.training.every_hours: [1, 6, 24, 168]
