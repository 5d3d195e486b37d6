title: Pointwise, pairwise or listwise?
notes:
  - >-
    The default ranker is trained from a cold start on each click alone, on each click against each miss of its
    page, or on each click against the whole page. Each loss is tried at two learning rates.
  - In arm frozen, the control, no model learns.
days: 24
replicates: 8
measure: [ranker]

world:
  users: {count: 600}
  items: {count: 1500}

sweep:
  system.rank.learning_rate: [0.15, 0.4]

arms:
  pointwise: {}
  pairwise: {system.rank.loss: pairwise}
  listwise: {system.rank.loss: listwise}
  frozen: {system.training.enabled: false, system.rank.learning_rate: 0.4}

charts:
  - kind: bars
    arms: [pointwise, pairwise, listwise]
    days: [10, 24]
    metrics: [clicks_per_user, regret_rank, ranker_gauc, ranker_calibration]
