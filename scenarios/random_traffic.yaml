title: What does random traffic cost, and what does it buy?
notes:
  - >-
    After 30 days of the default system, a share of requests gets uniformly random slates. In mixed, their log
    joins the training data. In unused, the control, it is thrown away, which leaves the cost without the lesson.
    In alone, the models learn from nothing else.
warmup: {days: 30}
days: 24
replicates: 6
measure: [ranker]

world:
  users: {count: 600}
  items: {count: 1500}

system:
  placement:
    random: {use: random_traffic, enabled: false}

sweep:
  system.placement.random.share: [1%, 5%, 10%, 20%]

arms:
  none: {}
  mixed: {system.placement.random.enabled: true}
  unused: {like: mixed, system.placement.random.weight: 0}
  alone: {like: mixed, system.placement.random: {alone: true, share: 20%}}

charts:
  - {kind: dose, days: [8, 24], metrics: [clicks_per_user, regret, exposure_gini, quality_correlation]}
