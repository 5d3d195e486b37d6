title: What does 40% more premium traffic cost, guided and unguided?
notes:
  - >-
    A mature shop raises premium items' scores until they get 40% more of the slots. Unguided, it does so for all
    users. Guided, it groups users by how they have taken premium items, and steers the extra to those who take it well.
  - Premium items are better on average, cost double, and put some users off far more than others.
  - In the alike arms, the control, they put everyone off equally.
warmup: {days: 25}
days: 16
replicates: 12
measure: [returns]

world:
  users: {count: 600}
  items: {count: 1500}
  commerce: {enabled: true}

system:
  objective: {use: premium_boost, enabled: false}
  prerank: null
  rerank: null

arms:
  none: {}
  unguided: {system.objective: {enabled: true, guided: false}}
  guided: {system.objective.enabled: true}
  alike_unguided: {like: unguided, world.users.sensitivity_spread: 0}
  alike_guided: {like: guided, world.users.sensitivity_spread: 0}

claims:
  - say: Guided and unguided give premium items the same traffic
    metric: premium_share
    arm: guided
    versus: unguided
    expect: same
    within: 5%
  - say: Unguided, the extra traffic costs conversion
    metric: conversion
    arm: unguided
    expect: lower
  - say: It hardly moves next-day return
    metric: next_day_return
    arm: unguided
    expect: same
    within: 1%
  - say: Guidance does no harm to conversion
    metric: conversion
    arm: guided
    versus: unguided
    expect: not_lower
    within: 2%
  - say: Where users are alike, guidance makes no difference
    metric: conversion
    arm: alike_guided
    versus: alike_unguided
    expect: same
    within: 3%

charts:
  - kind: bars
    title: What the extra premium traffic costs
    arms: [none, unguided, guided]
    metrics: [premium_share, conversion, next_day_return, clicks_per_user]
