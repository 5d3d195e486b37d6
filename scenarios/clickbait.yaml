title: Does ranking by CTR win the test and lose the users?
notes:
  - >-
    A platform has ranked by a value formula for 30 days. A proposal is to rank by the chance of a click alone. One arm
    tests it on half of the users for two weeks, and another launches it to everyone for 90 days.
  - The control has no bait.
warmup: {days: 30}
days: 90
replicates: 8

world:
  users: {count: 500}
  items: {count: 2000}
  newcomers: {daily_share: 1%}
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
    weights: {click: 1, relative_watch: 1}

arms:
  formula: {like: test, rollout.enabled: false}
  ctr: {like: test, rollout.share: 100%}
  test:
    rollout:
      change: {system.objective.enabled: false}
      share: {0: 50%, 14: 0%}
  no_bait_formula: {world.bait.spread: 0}
  no_bait_ctr: {like: no_bait_formula, system.objective.enabled: false}

claims:
  - say: A two-week test of CTR reads no loss of clicks
    metric: clicks_per_user
    days: [0, 14]
    arm: test
    versus: holdout
    expect: not_lower
    within: 2%
  - say: Dislikes warn within that test
    metric: dislike_rate
    days: [0, 14]
    arm: test
    versus: holdout
    expect: higher
  - {say: Ranking by CTR is enjoyed less, metric: enjoyment_per_user, days: [60, 90], arm: ctr, expect: lower}
  - say: Bait explains part of that
    metric: enjoyment_per_user
    arm: ctr
    minus: {arm: no_bait_ctr, versus: no_bait_formula}
    expect: lower
  - {say: In the long run fewer users come, metric: dau, days: [60, 90], arm: ctr, expect: lower}

charts:
  - kind: gaps
    title: Ranking by CTR, against the value formula
    arms: [formula, ctr]
    metrics: [clicks_per_user, enjoyment_per_user, dau, dislike_rate, finish_rate, bait_supply]
  - kind: gaps
    title: The same with no bait
    arms: [no_bait_formula, no_bait_ctr]
    metrics: [clicks_per_user, enjoyment_per_user, dau]
