"""What a request costs with enjoyment and the other lifelike mechanisms on, against the plain funnel."""

from benchmarks.throughput import requests_per_second

MECHANISMS = (
    "enjoyment",
    "repeats",
    "hidden_groups",
    "social_proof",
    "lapsing",
    "creators",
    "creator_learning",
)
WORLD = (*(f"world.{name}.enabled=true" for name in MECHANISMS), "system.hide_seen_days=7")
FORMULA = (
    "system.rank.use=multi_task",
    "system.objective={use: value_formula, form: product, weights: {click: 1, relative_watch: 1}}",
)
CASES = {
    "the plain funnel": (),
    "every mechanism, and the seen-filter": WORLD,
    "and `multi_task` with a value formula": (*WORLD, *FORMULA),
    "and one long feed": (*WORLD, *FORMULA, "world.feed.enabled=true"),
    "or regret in enjoyment": (*WORLD, *FORMULA, "measure=[enjoyment_regret]"),
}

if __name__ == "__main__":
    costs: list[float] = []
    for name, overrides in CASES.items():
        costs.append(1e6 / requests_per_second(*overrides, rounds=2))
        print(f"| {name} | {costs[-1]:.1f} | {costs[-1] / costs[0]:.2f} |", flush=True)
