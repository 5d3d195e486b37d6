title: Should pins go in before the re-ranker or after it?
notes:
  - >-
    Operations pin a campaign of 30 items from the largest topic to slots 1, 3 and 5 of a mature system. Either DPP
    makes its slate and the pins are put in, or the pins go first and DPP fills around them.
  - >-
    Seeing the pins can help only because a user tires of their topic. The tireless arms switch that off.
warmup: {days: 20}
days: 12
replicates: 10
measure: [diversity]

world:
  users: {count: 600}
  items: {count: 1500}

arms:
  none: {}
  pins_last:
    system.placement.campaign: {use: pinned, positions: [1, 3, 5], where: {topics: [0]}}
  pins_first: {like: pins_last, system.placement.campaign.before_rerank: true}
  tireless_last: {like: pins_last, world.satiation.enabled: false, world.fatigue.enabled: false}
  tireless_first: {like: tireless_last, system.placement.campaign.before_rerank: true}

charts:
  - kind: bars
    title: Pins first, against pins last
    arms: [pins_last, pins_first]
    metrics: [clicks_per_user, regret_policy, slate_diversity, peaks_served]
