title: Does ranking by CTR win the test and lose the users?
notes:
  - >-
    A platform has ranked by a value formula for 30 days. A proposal is to rank by the chance of a click alone. One arm
    tests it on half of the users for two weeks, and another launches it to everyone for 90 days.
  - >-
    The first control has no bait. In the second, every click is enjoyed alike, so there is nothing but clicks to rank by.
warmup: {days: 30}
days: 90
replicates: 6

world:
  users: {count: 800}
  items: {count: 3000}
  newcomers: {daily_share: 2%}
  enjoyment: {enabled: true}
  repeats: {enabled: true}
  hidden_groups: {enabled: true}
  social_proof: {enabled: true}
  lapsing: {enabled: true}
  creators: {enabled: true}
  creator_learning: {enabled: true}

system:
  hide_seen_days: 7
  rank: {use: multi_task}
  objective:
    use: value_formula
    form: product
    weights: {click: 1, relative_watch: 1, like: 0.25, dislike: -0.25}

arms:
  formula: {like: test, rollout.enabled: false}
  ctr: {like: test, rollout.share: 100%}
  test:
    rollout:
      change: {system.objective.enabled: false}
      share: {0: 50%, 14: 0%}
  no_bait_formula: {world.bait.spread: 0}
  no_bait_ctr: {like: no_bait_formula, system.objective.enabled: false}
  alike_formula: {like: no_bait_formula, world.enjoyment: {base: 0.5, match: 0, quality: 0}}
  alike_ctr: {like: alike_formula, system.objective.enabled: false}

claims:
  - {say: A two-week test reads more clicks for CTR, metric: clicks_per_user, days: [0, 14], arm: test, versus: holdout, expect: higher}
  - {say: It is enjoyed less from the start, metric: enjoyment_per_user, days: [0, 14], arm: ctr, expect: lower}
  - {say: In the long run fewer users come, metric: dau, days: [60, 90], arm: ctr, expect: lower}
  - {say: In the long run it loses clicks too, metric: clicks_per_user, days: [60, 90], arm: ctr, expect: lower}
  - {say: Creators make more bait, metric: bait_supply, days: [60, 90], arm: ctr, expect: higher}

charts:
  - kind: gaps
    title: Ranking by CTR, against the value formula
    arms: [formula, ctr]
    metrics: [clicks_per_user, enjoyment_per_user, dau, dislike_rate, finish_rate, bait_supply]
  - kind: gaps
    title: The same with no bait
    arms: [no_bait_formula, no_bait_ctr]
    metrics: [clicks_per_user, enjoyment_per_user, dau]
