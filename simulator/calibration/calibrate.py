"""From a log to a fitted world."""

from collections.abc import Callable

from simulator.calibration.database import Database, open_database
from simulator.calibration.findings import Calibration
from simulator.calibration.fitting import fit
from simulator.calibration.policies import Policy
from simulator.calibration.reading.account import Reading, printable
from simulator.calibration.reading.log import read_log
from simulator.calibration.reading.options import LogFile
from simulator.calibration.sizing import size_for
from simulator.calibration.spans import measure_log
from simulator.calibration.twin import Twin
from simulator.core.errors import InputError

MIN_ROWS = 500


def calibrate(file: LogFile, policy: Policy | None = None) -> Calibration:
    """With no policy, a stock one stands in."""
    with open_database() as database:
        return fit_log(database, file, read_log(database, file), policy)


def fit_log(
    database: Database,
    file: LogFile,
    reading: Reading,
    policy: Policy | None,
    on_stage: Callable[[str], None] = lambda _: None,
) -> Calibration:
    """Fits the log that has been read into the database."""
    rows = reading.counts["row"]
    if rows < MIN_ROWS or reading.counts.get("click") == 0:
        found = "no click" if rows >= MIN_ROWS else f"only {rows} rows"
        raise InputError(
            f"{file.path}: it has {found} to fit to, and needs {MIN_ROWS} rows with a click among them"
        )
    real = measure_log(database, reading)
    size = size_for(real, policy.warmup if policy else 0)
    fitted = fit(Twin(database, reading.roles, real, size), policy, on_stage)
    return Calibration(printable(file.path.name), reading, real, size, fitted)
