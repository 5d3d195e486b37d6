title: How should a ranker treat position bias?
notes:
  - >-
    Higher slots get more clicks, whatever stands in them. Each arm's ranker treats that in its own way, from a cold
    start, with no random traffic and with 10%. The items' statistics are not corrected for position, so that the
    treatment is all that the ranker has.
  - In the unbiased arms, the control, users look at every slot and never satiate.
days: 24
replicates: 6
measure: [position, ranker]

world:
  users: {count: 600}
  items: {count: 1500}

system:
  features: {adjust_for_position: false}
  placement:
    random: {use: random_traffic}

sweep:
  system.placement.random.share: [0%, 10%]

arms:
  ignore: {system.rank.position.treatment: ignore}
  feature: {}
  multiplied: {system.rank.position.treatment: multiplied}
  ipw: {system.rank.position.treatment: ipw}
  added: {system.rank.position.treatment: added}
  penalised: {system.rank.position.penalty: 0.1, system.placement.random.share: 0%}
  with_c: {like: multiplied, system.rank.position.curve: exponential, system.placement.random.share: 0%}
  without_c: {like: with_c, system.rank.position.curve: exponential_without_c}
  unbiased_ignore:
    like: ignore
    world: {clicks.decay: 1, satiation.enabled: false}
    system.placement.random.share: 0%
  unbiased_feature: {like: unbiased_ignore, system.rank.position.treatment: feature}

charts:
  - kind: bars
    days: [10, 24]
    at: {system.placement.random.share: 0%}
    arms: [ignore, feature, penalised, multiplied, with_c, without_c, added, ipw]
    metrics: [clicks_per_user, regret_rank, ranker_log_loss]
