title: Which way to explore buys the most for its cost?
warmup: {days: 20}
days: 16
replicates: 6

world:
  users: {count: 600}
  items: {count: 1500}

system:
  prerank: null

arms:
  greedy: {}
  floor: {system.placement.floor: {use: exposure_floor, exposures: 30, seek_fans: true}}
  random: {system.placement.random: {use: random_traffic, share: 2%}}
  ucb: {system.explore: {use: ucb, strength: 1.5}}
  thompson: {system.explore: {use: thompson, strength: 0.7}}
  vast_greedy: {world.items.count: 15000}
  vast_floor: {like: vast_greedy, system.placement.floor: {use: exposure_floor, exposures: 4, seek_fans: true}}
  vast_random: {like: vast_greedy, system.placement.random: {use: random_traffic, share: 2%}}
  vast_ucb: {like: vast_greedy, system.explore: {use: ucb, strength: 0.5}}
  vast_thompson: {like: vast_greedy, system.explore: {use: thompson, strength: 0.3}}
  alike_greedy: {world.attraction.quality: 0}
  alike_ucb: {like: ucb, world.attraction.quality: 0}
