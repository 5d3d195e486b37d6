title: How often does greedy choice between two items lock in on the worse?
notes:
  - Each replicate draws a new pair of items, and shows one of them at a time to users who are all alike.
  - by_rate shows the item with the better smoothed CTR. by_sales shows the one that has sold more.
days: 4
replicates: 500
measure: [item_days]

world:
  ticks_per_day: 6
  users: {count: 25, taste_spread: 0, activity_spread: 0}
  items: {count: 2}
  attraction: {base: -2.5, quality: 0.4, match: 0, freshness: 0, repeat_after_days: 0}
  topics: {count: 1, appeal_spread: 0}
  visits: {per_day: 100, max_per_day: 6, max_pages: 1, satisfaction_effect: 0}
  satiation.enabled: false
  fatigue.enabled: false
  drift.enabled: false
  churn.enabled: false
  newcomers.enabled: false
  turnover.enabled: false

system:
  slate_size: 1
  features: {half_life_days: 1e6, refresh_hours: 0}
  recall.channels.best: {use: hot, quota: 1}
  rank: null
  hide_clicked_days: 0
  prerank: null
  rerank: null

arms:
  by_rate: {}
  by_sales:
    world.users.count: 1
    world.attraction.base: 0
    world.commerce:
      {enabled: true, base: 5, quality: 0, appeal_spread: 0, price: 0, premium_aversion: 0, delay_days: 0}
    system.recall.channels.best: {use: random, quota: 2}
    system.rank:
      use: formula
      weights: {item_log_sales: 1, item_lift: 0, item_conversion_lift: 0, item_freshness: 0}
