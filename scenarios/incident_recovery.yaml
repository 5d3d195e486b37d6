title: How much of an incident's damage outlives the fix?
notes:
  - >-
    Each incident strikes a mature system on day 3. In one, only the hot list serves for three days. In one, no model is
    trained for a week. In one, the log loses 30% of the clicks for a week.
  - >-
    The forgiving arms are the control. There nobody leaves, comes less or changes their tastes, so whatever
    outlives the fix lies in the recommender.
warmup: {days: 30}
days: 30
replicates: 8

world:
  users: {count: 600}
  items: {count: 1500}

arms:
  normal: {}
  hot_list:
    incidents.outage:
      start: 3
      days: 3
      change.system:
        recall.channels: {two_tower.enabled: false, i2i.enabled: false}
        rank.enabled: false
  stale_models:
    incidents.no_training: {start: 3, days: 7, change.system.training.every_days: 90}
  lost_clicks:
    incidents.lossy_log: {start: 3, days: 7, change.system.logs.lost: {signal: click, share: 30%}}
  forgiving: &forgiving
    world: {churn.enabled: false, drift.enabled: false, visits.satisfaction_effect: 0}
  forgiving_hot_list: {like: hot_list, <<: *forgiving}
  forgiving_stale_models: {like: stale_models, <<: *forgiving}
  forgiving_lost_clicks: {like: lost_clicks, <<: *forgiving}
