title: The full funnel, for timing
days: 10
replicates: 1

world:
  users: {count: 10000}
  items: {count: 10000}

system:
  slate_size: 10
  recall:
    channels:
      two_tower: {use: two_tower, quota: 300}
      i2i: {use: i2i, quota: 100}
      hot: {use: hot, quota: 100}
  prerank: {use: light, keep: 100}
  rank: {use: embedding}
  rerank: {use: dpp}
