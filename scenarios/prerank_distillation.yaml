title: Should the pre-ranker learn the ranker's order, or clicks?
notes:
  - >-
    About 350 candidates are cut to 20 for the ranker. The pre-ranker learns either the ranker's order, on shown and
    unshown candidates alike, or the clicks on what was shown. Both run from a cold start.
  - In the wide arms, the control, it keeps 200, so that its mistakes matter little.
days: 30
replicates: 8
measure: [stages]

world:
  users: {count: 600}
  items: {count: 1500}

system:
  recall:
    channels:
      two_tower: {use: two_tower, quota: 250}
      i2i: {use: i2i, quota: 80}
      hot: {use: hot, quota: 80}
  prerank: {keep: 20}

arms:
  clicks: {system.prerank.learns_from: clicks}
  ranker: {}
  wide_clicks: {like: clicks, system.prerank.keep: 200}
  wide_ranker: {system.prerank.keep: 200}

charts:
  - {kind: daily, metrics: [clicks_per_user, regret_prerank, ndcg_prerank]}
