"""Fills a page's template. Users' text is escaped, and charts are embedded, so the page stands alone."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from simulator.analysis.numbers import MISSING, day_span, number
from simulator.metrics.definitions import describe
from simulator.reporting import fonts, wording
from simulator.reporting.chart import Chart


def render(package: str, template: str, charts: Sequence[Chart], figures: Path, **content: object) -> str:
    """The template lies in that package, and the charts are already saved in `figures`."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("simulator.reporting")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        wording=wording, describe=describe, number=number, day_span=day_span, MISSING=MISSING
    )
    drawings = {chart.name: (figures / f"{chart.name}.svg").read_bytes() for chart in charts}
    fonts.tell_of(fonts.missing_from(drawings.values()), again=True)
    images = {name: b64encode(drawing).decode() for name, drawing in drawings.items()}
    return templates.get_template(template).render(charts=charts, images=images, **content)
