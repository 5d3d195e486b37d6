"""What a reader must know besides the verdicts."""

from simulator.analysis.ab_tests import thin_shares
from simulator.analysis.pass_through import thin_channels
from simulator.analysis.shortfall import shortfalls
from simulator.results.run import Run
from simulator.scenario.notices import told_ahead
from simulator.scenario.study import Study


def cautions(run: Run) -> list[str]:
    notices = told_ahead(run.notices, len(run.grid.universes))
    return [*notices, *thin_shares(run), *shortfalls(run), *thin_channels(run)]


def reduction(study: Study) -> str:
    """Such as 'Quick run, at 30% of full size', or nothing for a run in full."""
    size = f", at {study.scale * 100:.3g}% of full size" if study.scale < 1 else ""
    return f"{'Quick' if study.quick else 'Reduced'} run{size}" if study.quick or size else ""
