title: Does sorting songs by downloads make success more unequal and less predictable?
notes:
  - >-
    After the second experiment of Salganik, Dodds and Watts (2006). A click is a listen and a sale is a download.
    The one user remembers nothing, so each of the 715 ticks is a new listener, who sees all 48 songs in a column.
  - >-
    Songs differ only in how often a listen leads to a download. attraction.base, commerce.base and
    commerce.appeal_spread are fitted to the shuffled list alone. Attention is the default click model's.
days: 55
replicates: 8
same_world: true
measure: [impressions]

world:
  ticks_per_day: 13
  users: {count: 1, taste_spread: 0, activity_spread: 0}
  items: {count: 48}
  attraction: {base: 0.847, quality: 0, match: 0, freshness: 0, repeat_after_days: 0}
  commerce:
    {enabled: true, base: -0.343, appeal_spread: 0.428, quality: 0, price: 0, premium_aversion: 0, delay_days: 0}
  topics: {count: 1, appeal_spread: 0}
  visits: {per_day: 100, max_per_day: 13, max_pages: 1, satisfaction_effect: 0}
  satiation.enabled: false
  fatigue.enabled: false
  drift.enabled: false
  churn.enabled: false
  newcomers.enabled: false
  turnover.enabled: false

system:
  slate_size: 48
  features: {half_life_days: 1e6, refresh_hours: 0}
  recall.channels.all: {use: random, quota: 48}
  rank: null
  hide_clicked_days: 0
  prerank: null
  rerank: null

arms:
  shuffled: {}
  sorted:
    system.rank:
      use: formula
      weights: {item_log_sales: 1, item_lift: 0, item_conversion_lift: 0, item_freshness: 0}
