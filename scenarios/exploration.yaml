title: Which way to explore buys the most for its cost?
warmup: {days: 20}
days: 16
replicates: 6

world:
  users: {count: 600}
  items: {count: 600}

system:
  prerank: null

arms:
  greedy: {}
  floor: {system.placement.floor: {use: exposure_floor, exposures: 150, seek_fans: true}}
  random: {system.placement.random: {use: random_traffic, share: 3%}}
  ucb: {system.explore: {use: ucb, strength: 2}}
  thompson: {system.explore: {use: thompson, strength: 1}}
  vast_greedy: {world.items.count: 6000}
  vast_floor: {like: vast_greedy, system.placement.floor: {use: exposure_floor, exposures: 10, seek_fans: true}}
  vast_random: {like: vast_greedy, system.placement.random: {use: random_traffic, share: 3%}}
  vast_ucb: {like: vast_greedy, system.explore: {use: ucb, strength: 0.6}}
  vast_thompson: {like: vast_greedy, system.explore: {use: thompson, strength: 0.35}}
  alike_greedy: {world.attraction.quality: 0}
  alike_ucb: {like: ucb, world.attraction.quality: 0}
