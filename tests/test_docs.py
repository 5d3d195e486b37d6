import re
from pathlib import Path

import pytest

from tools.reference import DOCS, pages

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("name", pages())
def test_the_reference_is_current(name):
    assert (DOCS / name).read_text(encoding="utf-8") == pages()[name], "run `make reference`"


@pytest.mark.parametrize("page", [ROOT / "README.md", *DOCS.rglob("*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
