title: Do the results depend on the tick?
days: 14
replicates: 8

world:
  users: {count: 800}
  items: {count: 1000}

arms:
  funnel: {}
  moving:
    world: {rhythm.enabled: true, trends.enabled: true, commerce.enabled: true}
    system:
      explore: {use: thompson}
      objective: {use: gmv}
      placement.floor: {use: exposure_floor, exposures: 30}

sweep:
  world.ticks_per_day: [4, 1, 24, 96]
