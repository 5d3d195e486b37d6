title: Do clicks by position match each click model's closed form?
notes:
  - Users are all alike, and nothing changes. Each request gets five of eight items, in random order.
days: 40
replicates: 1
measure: [position]

world:
  ticks_per_day: 1
  users: {count: 2500, taste_spread: 0, activity_spread: 0}
  items: {count: 8}
  attraction: {base: -1, quality: 1, match: 0, freshness: 0, repeat_after_days: 0}
  topics: {count: 1, appeal_spread: 0}
  visits: {per_day: 100, max_per_day: 1, max_pages: 1, satisfaction_effect: 0}
  satiation.enabled: false
  fatigue.enabled: false
  drift.enabled: false
  churn.enabled: false
  newcomers.enabled: false
  turnover.enabled: false

system:
  slate_size: 5
  recall.channels.any: {use: random, quota: 5}
  rank: null
  hide_clicked_days: 0
  prerank: null
  rerank: null

arms:
  position_based: {world.clicks: {use: position_based, decay: 0.7}}
  position_curve: {world.clicks: {use: position_curve, attention: [0.9, 0.6, 0.5, 0.2]}}
  cascade: {world.clicks: {use: cascade}}
  dbn: {world.clicks: {use: dbn, satisfied: 0.6, persists: 0.8}}
