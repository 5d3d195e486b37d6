import bz2
import gzip
import lzma
from datetime import datetime, timedelta

import pandas as pd
import pytest

from simulator.calibration.database import open_database
from simulator.calibration.reading.columns import parse_choices
from simulator.calibration.reading.log import read_log
from simulator.calibration.reading.options import LogFile
from simulator.core.errors import InputError

START = datetime(2026, 1, 10, 9, 30)
TIMES = [START + timedelta(days=day) for day in (0, 0, 1, 1, 5, 5)]
CLEAN = """item_id,position,click,propensity
a,1,1,0.5
b,2,0,0.25
b,1,0,
c,2,1,0.125
"""
ROWS = [(1, True, 0.5), (1, False, None), (2, True, 0.125), (2, False, 0.25)]
QUERY = "SELECT position, click, propensity FROM log ORDER BY position, click DESC"


@pytest.fixture
def read(tmp_path):
    def read(content, query=QUERY, name="log.csv", columns=(), **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        with open_database() as database:
            reading = read_log(database, LogFile(path, parse_choices(columns), **options))
            return database.run(query).fetchall() if query else reading

    return read


def timed(times, column="timestamp"):
    return f"user;item;{column}\n" + "".join(f"u{row};a;{time}\n" for row, time in enumerate(times))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r\n", 2),
        'Clicks, by "item"\n\nsep=,\n' + CLEAN,
        CLEAN.replace("\nb", "\n\n,,,\n  \nb") + "\n\n",
        CLEAN.replace("item_id,position,click,propensity", "Product ID, RANK ,Is-Clicked,pscore"),
        CLEAN.replace("a,1", "a,0").replace("b,1", "b,0").replace(",2,", ",1.0,"),
        CLEAN.replace(",1,0.", ",Yes,0.").replace(",0,", ",FALSE,").replace("0.25", "25%"),
        CLEAN.replace(",0,", ",,"),
        CLEAN.replace("c,", '"c,\n""x""",').replace("0,\n", "0,NULL\n"),
        gzip.compress(CLEAN.encode(), mtime=0),
        bz2.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode("utf-16")),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-32"),
        CLEAN.replace(",", "::"),
    ],
    ids=range(19),
)
def test_a_log_as_people_save_it_reads_as_the_clean_one(read, content):
    assert read(content) == ROWS


def test_parquet_reads_as_csv_does(read, tmp_path):
    (tmp_path / "log.csv").write_text(CLEAN)
    pd.read_csv(tmp_path / "log.csv").assign(day=TIMES[:4]).to_parquet(tmp_path / "log.pq")
    assert read(None, name="log.pq") == ROWS
    assert read(None, "SELECT sum(day) FROM log", name="log.pq") == [(2,)]


def test_an_encoding_that_is_not_unicode_is_asked_for_and_then_read(read):
    content = CLEAN.replace("c,", "é,").encode("cp1252")
    with pytest.raises(InputError, match="--encoding"):
        read(content)
    assert read(content, encoding="cp1252") == ROWS


def test_a_name_is_neither_a_pattern_nor_sql(read, tmp_path):
    (tmp_path / "log1'.csv").write_text("item_id,position,click\nz,1,1\n")
    column = 'x"); DROP TABLE rows; --'
    assert read(CLEAN.replace("item_id", column), name="log[1]'.csv", columns=[f"item_id={column}"]) == ROWS


def test_ids_stay_text(read):
    content = "item,position,click\n007,1,1\n7,1,0\n 7 ,1,0\n7.0,1,0\nred hat,1,0\nred\xa0hat,1,0\n"
    assert read(content, "SELECT count(DISTINCT item_id) FROM log") == [(4,)]


@pytest.mark.parametrize(
    "spell",
    [
        *(
            lambda time, pattern=pattern: time.strftime(pattern)
            for pattern in (
                "%Y-%m-%dT%H:%M:%S+05:30",
                "%Y/%m/%d",
                "%d/%m/%Y %H:%M",
                "%m/%d/%y %I:%M %p",
                "%d.%m.%Y",
                "%d-%m-%y",
                "%b %d, %Y",
                "%Y%m%d",
            )
        ),
        lambda time: int(time.timestamp()),
        lambda time: int(time.timestamp() * 1000),
        lambda time: f"{(time - START).days + 46032},5",
    ],
)
def test_times_in_any_usual_spelling_give_the_same_days(read, spell):
    found = read(timed(map(spell, TIMES)), "SELECT DISTINCT elapsed, day FROM days ORDER BY day")
    assert found == [(0, 0), (1, 1), (5, 2)]


def test_ambiguous_dates_are_refused_until_an_option_or_a_late_row_settles_them(read):
    dates, span = ["01/02/2026"] * 600 + ["01/03/2026"] * 600, "SELECT max(elapsed) FROM days"
    with pytest.raises(InputError, match=r"'01/02/2026'.* day-first or month-first.*--time-format"):
        read(timed(dates))
    assert read(timed(dates), span, time_format="day-first") == [(28,)]
    assert read(timed(dates), span, time_format="%m/%d/%Y") == [(1,)]
    assert read(timed([*dates, *["01/13/2026"] * 600]), span) == [(11,)]


def test_small_numbers_need_a_unit_unless_the_column_is_called_day(read):
    span = "SELECT max(day) FROM log"
    with pytest.raises(InputError, match="--time-format"):
        read(timed([0, 24]))
    assert read(timed([0, 1, 24]), span, time_format="hours") == [(1,)]
    assert read(timed([0, 1, 24], "day"), span) == [(2,)]


def test_what_is_left_out_is_said(read):
    rows = [f"a,{position},{day % 2},{day}\n" for day in range(100) for position in (1, 2)]
    content = "".join(["item,position,click,day\n", *rows, "a,0,0,99\n"])
    assert read(content, "SELECT min(position), max(position), count(*) FROM log") == [(1, 2, 200)]
    [rare] = read(content, None).notes
    assert "1 row (0.5%) in positions" in rare


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "a,1,0,\n" * 30_000 + "a,0.6,0,\n", "row 30,005 of the data has '0.6' in column 'position'"),
        (CLEAN + "a,-1,0,\n", "'-1' in column 'position'"),
        (CLEAN + "a,1,3,\n", "'3' in column 'click'"),
        (CLEAN + "a,1,,\n", "row 5 of the data has no value in column 'click'"),
        (CLEAN + "a,1,0,12\n", "'12' in column 'propensity'"),
        (CLEAN + "a,1,0,0,5\n", "more cells than the header"),
        (CLEAN + ",,2,\n", "no value in column 'item_id'"),
        (CLEAN + "1.23457E+15,1,0,\n", "rounded by a spreadsheet"),
        (
            'item,position,click,title\na,1,1,x\na,1,0,"big\nb,1,0,x\n',
            "line 3 has a cell that starts with a quote",
        ),
        (CLEAN.replace("item_id", "sku"), "--column item_id=NAME"),
        (CLEAN.replace("click", "tapped"), "no column for click.*tapped"),
        (CLEAN.replace("position", "rank").replace("propensity", "slot"), "could each be position"),
        (CLEAN.replace(",0,", ",1,"), "every row of column 'click' is a click"),
        (CLEAN.replace(",1,0.", ",0,0."), "holds no click"),
        (CLEAN.partition("\n")[0], "no rows"),
        (CLEAN.partition("\n")[2], "header"),
        (timed(["2026-01-01", "yesterday"]), "row 2 of the data has 'yesterday'"),
        ("", "empty"),
        (None, "no such file"),
        (b"PK\x03\x04", "workbook"),
        (b"PAR1 cut short", "cannot read"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cannot read"),
    ],
    ids=range(22),
)
def test_a_fault_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("choice", "message"),
    [("sku", "ROLE=NAME"), ("itemid=a", "did you mean 'item_id'"), ("click=clik", "did you mean 'click'")],
)
def test_a_wrong_column_option_is_named(read, choice, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, columns=[choice])
