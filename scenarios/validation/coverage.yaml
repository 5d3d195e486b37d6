title: One small study, to be repeated at many seeds
notes:
  - Each replicate draws 30 items of unequal quality. Users are all alike.
  - The effect of a longer random slate has a closed form. That of a channel that learns does not.
days: 3
replicates: 4

world:
  ticks_per_day: 1
  users: {count: 100, taste_spread: 0, activity_spread: 0}
  items: {count: 30}
  attraction: {base: -2, quality: 0.8, match: 0, freshness: 0, repeat_after_days: 0}
  topics: {count: 1, appeal_spread: 0}
  visits: {per_day: 100, max_per_day: 1, max_pages: 1, satisfaction_effect: 0}
  satiation.enabled: false
  fatigue.enabled: false
  drift.enabled: false
  churn.enabled: false
  newcomers.enabled: false
  turnover.enabled: false

system:
  slate_size: 3
  recall.channels.only: {use: random, quota: 5}
  rank: null
  hide_clicked_days: 0
  prerank: null
  rerank: null

arms:
  short: {}
  long: {system.slate_size: 5}
  learning: {system.recall.channels.only: {use: hot, quota: 5}}

claims:
  - {say: A longer slate earns more clicks, metric: clicks_per_user, arm: long, expect: higher}
  - {say: Learning earns more clicks, metric: clicks_per_user, arm: learning, expect: higher}
