import os
import subprocess
import sys

import pytest
from runs import ROOT

from simulator.core.errors import InputError
from simulator.execution import limits
from simulator.runs.plan import plan_study
from simulator.scenario.load import load_scenario

GB = 10**9
V1 = "4:memory:/pod/box\n3:cpuset:/\n2:cpu,cpuacct:/pod/box\n0::/\n"
QUOTA = {"cpu.cfs_quota_us": 250_000, "cpu.cfs_period_us": 100_000}
NO_QUOTA = QUOTA | {"cpu.cfs_quota_us": -1}
MACHINES = {
    "v2": ("0::/\n", {"": {"cpu.max": "250000 100000", "memory.max": GB}}, 3, GB),
    "v2, limited above its own group": (
        "0::/pod/box\n",
        {
            "pod": {"cpu.max": "50000 100000", "memory.max": 2 * GB, "memory.high": GB},
            "pod/box": {"cpu.max": "max 100000", "memory.max": "max"},
            "neighbour": {"memory.max": 1},
        },
        1,
        GB,
    ),
    "v1, which shows a container its own group as the top": (
        V1,
        {"cpu": QUOTA, "memory": {"memory.limit_in_bytes": GB}},
        3,
        GB,
    ),
    "v1, nested": (
        V1,
        {"cpu": NO_QUOTA, "cpu/pod/box": QUOTA, "memory/pod": {"memory.limit_in_bytes": GB}},
        3,
        GB,
    ),
    "v1, unlimited": (V1, {"cpu": NO_QUOTA, "memory": {"memory.limit_in_bytes": 2**63 - 4096}}, 64, 500 * GB),
    "not Linux": (None, {}, 64, 500 * GB),
}


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """One of 64 cores and 500 GB."""
    memory = limits.psutil.virtual_memory()._replace(total=500 * GB)
    monkeypatch.setattr(limits.psutil, "virtual_memory", lambda: memory)
    monkeypatch.setattr(limits.loky, "cpu_count", lambda: 64)
    monkeypatch.setattr(limits, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(limits, "ALL_GROUPS", tmp_path)

    def limit(own, groups):
        if own:
            (tmp_path / "own").write_text(own)
        for group, files in groups.items():
            (tmp_path / group).mkdir(parents=True, exist_ok=True)
            for name, content in files.items():
                (tmp_path / group / name).write_text(f"{content}\n")

    return limit


@pytest.mark.parametrize("case", MACHINES)
def test_the_tightest_limit_binds(machine, case):
    own, groups, cores, memory = MACHINES[case]
    machine(own, groups)
    assert (limits.usable_cores(), limits.usable_memory()) == (cores, memory)


def test_the_plan_follows_the_limits(machine):
    scenario = load_scenario(
        {"title": "t", "replicates": 10, "world": {"users.count": 40, "items.count": 80}}
    )
    machine("0::/\n", {"": {"cpu.max": "400000 100000"}})
    assert plan_study(scenario).workers == 4
    machine("0::/\n", {"": {"memory.max": GB * 6 // 10}})
    assert plan_study(scenario).workers == 2
    machine("0::/\n", {"": {"memory.max": GB // 10}})
    with pytest.raises(InputError, match=r"may use 0\.1 GB"):
        plan_study(scenario)


@pytest.mark.parametrize(
    ("name", "features", "instructions"),
    [("haswell", "+fma,+aes,-avx512f,+avx2", "avx2 fma"), ("generic", "", "generic")],
)
def test_the_processor_is_the_one_that_kernels_are_compiled_for(name, features, instructions):
    code = "from simulator.execution.processor import own_processor; print(own_processor())"
    environment = os.environ | {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}
    output = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=environment, text=True)
    assert output.startswith(f"{name} (") and output.endswith(f" {instructions})\n")
