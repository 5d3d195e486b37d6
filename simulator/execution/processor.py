"""The processor that kernels are compiled for. Its instructions decide how numbers are rounded."""

import re
from dataclasses import dataclass, field
from functools import cache

from numba.core.registry import cpu_target

ARITHMETIC = re.compile("sse|avx|fma|f16c|neon|sve|fp")
"""The other features, such as those for encryption, vary between hosts that give the same numbers."""


@dataclass(frozen=True)
class Processor:
    """Two are equal if their instruction sets are."""

    name: str = field(compare=False)
    instruction_set: str

    def __str__(self) -> str:
        return f"{self.name} ({self.instruction_set})"


@cache
def own_processor() -> Processor:
    platform, name, features = cpu_target.target_context.codegen().magic_tuple()
    present = [each[1:] for each in features.split(",") if each.startswith("+") and ARITHMETIC.search(each)]
    # Where no feature is listed, the name implies them.
    return Processor(name, " ".join([platform.partition("-")[0], *(sorted(present) or [name])]))
