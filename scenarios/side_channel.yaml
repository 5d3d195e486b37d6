title: Can a side channel bring back a category that the main channel cannot see?
notes:
  - >-
    The main channel has been blind to topic 1, the second largest, for 20 days. On day 0 a side channel for that
    topic starts, with a quota of its own.
  - >-
    In the seeing arms, the control, the main channel's blindness is cured on day 0, so the side channel has nothing
    left to add.
warmup: {days: 20}
days: 16
replicates: 8
measure: [stages]

world:
  users: {count: 600}
  items: {count: 1500}

system:
  recall:
    channels:
      main: {use: two_tower, quota: 150, where: {not_topics: [1]}}
      side: {use: two_tower, where: {topics: [1]}, enabled: false}

sweep:
  system.recall.channels.side.quota: [1, 5, 30]

arms:
  blind: {}
  side: {system.recall.channels.side.enabled: true}
  seeing: {system.recall.channels.main.where.not_topics: null}
  seeing_side: {like: seeing, system.recall.channels.side: {enabled: true, quota: 30}}

segments:
  topic_1: {items: {topics: [1]}}

charts:
  - {kind: dose, days: [4, 16], metrics: [clicks_per_user, regret_recall, pass_through_own.side]}
