"""One log in the forms that platforms and public data sets give it, through `calibrate`."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simulator.cli.main import main

START, DAY = 1_700_006_400, 86_400


def make_log():
    rng, slates = np.random.default_rng(0), 600
    times = np.sort(rng.choice(4 * DAY - 60, slates, replace=False)) + START
    times[0] = START
    each = {"request_id": np.arange(slates), "user_id": rng.permutation(slates) % 60 + 1, "timestamp": times}
    log = pd.DataFrame({name: np.repeat(values, 5) for name, values in each.items()})
    log["item_id"] = np.concatenate([rng.choice(80, 5, replace=False) + 100 for _ in range(slates)])
    log["position"] = np.tile(np.arange(1, 6), slates)
    log["click"] = (rng.random(len(log)) < 0.4 * 0.7 ** (log.position - 1)).astype(int)
    return log


LOG = make_log()
TIMES = pd.to_datetime(LOG.timestamp, unit="s")
CLICKS, HITS = LOG.click.sum(), LOG[LOG.click == 1]
DAYS = "4 days from 2023-11-15 to 2023-11-18."
COUNTS = f"Read 3,000 impressions, {CLICKS} clicks (CTR {CLICKS / 3000:.1%}), 60 users, 80 items"
WHOLE, NO_POSITIONS = f"{COUNTS}, 5 positions, {DAYS}", f"{COUNTS}, {DAYS}"
INTERACTIONS = f"Read 3,000 interactions, 60 users, 80 items, {DAYS}"
RATINGS = LOG[["user_id", "item_id"]].assign(rating=LOG.index % 5 + 1, timestamp=LOG.timestamp)
SLATES = LOG.groupby(["request_id", "user_id", "timestamp"], as_index=False).agg(list)
CHOSEN = [np.compress(row.click, row.item_id).tolist() for row in SLATES.itertuples()]


@pytest.fixture
def preview(tmp_path, capsys):
    def preview(log, *options, name="log.csv", status=0, **how):
        path = tmp_path / name
        if isinstance(log, str):
            path.write_text(log, encoding="utf-8")
        elif name.endswith(".parquet"):
            log.to_parquet(path, **how)
        elif ".json" in name:
            log.to_json(path, orient="records", lines=".jsonl" in name)
        elif log is not None:
            log.to_csv(path, index=False, **how)
        with pytest.raises(SystemExit) as stopped:
            main(["calibrate", str(path), "--preview", *options])
        printed = capsys.readouterr()
        assert stopped.value.code == status, printed.out + printed.err
        return printed.err if status else printed.out

    return preview


def joined(lists, mark=" "):
    return [mark.join(map(str, each)) for each in lists]


def marked(slates):
    return joined([f"N{i}-{c}" for i, c in zip(r.item_id, r.click, strict=True)] for r in slates.itertuples())


def events(shown="impression", clicked="click", **changes):
    hits = HITS.assign(event=clicked, timestamp=HITS.timestamp + 20).assign(**changes)
    return pd.concat([LOG.assign(event=shown), hits]).drop(columns="click")


def test_the_account_names_every_column_and_writes_nothing(preview, tmp_path):
    log = LOG.rename(columns={"click": "Clicked"}).assign(price=1.5)
    assert preview(log, "--out", str(tmp_path / "world.yaml")).splitlines() == [
        WHOLE,
        "Columns used: item_id, position, click=Clicked, user_id, request_id, timestamp.",
        "Columns not used: price.",
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["log.csv"]


def test_a_preview_loads_no_numerical_library(tmp_path):
    LOG.to_csv(tmp_path / "log.csv")
    program = Path(__file__).parents[2] / "run_sim.py"
    command = [sys.executable, "-X", "importtime", program, "calibrate", tmp_path / "log.csv", "--preview"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert WHOLE in done.stdout
    assert not {"numba", "scipy", "matplotlib"} & set(done.stderr.split())


@pytest.mark.parametrize("name", ["log.jsonl", "log.jsonl.gz", "log.json", "log.csv.xz", "log[1].parquet"])
def test_each_kind_of_file_is_read(preview, name):
    assert WHOLE in preview(LOG, name=name)


@pytest.mark.parametrize("by", [["day"], ["click", "day"]])
@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_a_folder_is_one_table_and_its_partitions_are_columns(preview, tmp_path, by, kind):
    for keys, part in LOG.assign(day=TIMES.dt.date).drop(columns="timestamp").groupby(by):
        folder = tmp_path.joinpath("log", *(f"{name}={key}" for name, key in zip(by, keys, strict=True)))
        folder.mkdir(parents=True)
        getattr(part.drop(columns=by), f"to_{kind}")(folder / f"part-0.{kind}", index=False)
    (tmp_path / "log" / "_SUCCESS").write_text("done")
    assert WHOLE in preview(None, name="log")


def test_a_folder_of_different_tables_or_runs_is_refused(preview, tmp_path):
    LOG.to_parquet(tmp_path / "behaviors.parquet")
    RATINGS.to_parquet(tmp_path / "history.parquet")
    assert "not parts of one table" in preview(None, name="", status=2)
    LOG.to_parquet(tmp_path / "arm_000_replicate_000.parquet")
    assert "the log of another run" in preview(None, name="", status=2)


def test_json_keeps_a_late_key_and_does_not_round_a_late_value(preview):
    misses = "# A title\n" + '{"item": "a", "position": 1}\n' * 30_000
    assert "30,001 impressions, 1 click" in preview(misses + '{"item": "a", "position": 1, "click": 1}\n')
    assert "'0.6'" in preview(misses + '{"item": "a", "position": 0.6, "click": 1}\n', status=2)


@pytest.mark.parametrize(
    ("values", "name"),
    [
        (LOG.click, "y"),
        (LOG.click.map({0: "skipped", 1: "opened"}), "outcome"),
        (LOG.click * 2 - 1, "target"),
        (LOG.click * LOG.item_id, "dwell"),
        (LOG.timestamp.where(LOG.click == 1), "opened"),
        (LOG.click, "rating"),
    ],
)
def test_impressions_are_never_taken_for_interactions(preview, values, name):
    log = LOG.drop(columns=["click", "position"]).assign(**{name: values, "tile_pos": LOG.position})
    message = preview(log, status=2)
    assert f"{name}, tile_pos may say" in message and "--column click=NAME" in message
    assert INTERACTIONS in preview(log, "--column", "click=")


def test_a_click_may_be_any_value_once_named(preview):
    log = LOG.assign(click=LOG.click.map({0: "Skipped", 1: "Opened"}))
    assert "--event click=VALUE" in preview(log, status=2)
    assert WHOLE in preview(log, "--event", "click=Opened")


def test_totals_are_not_impressions(preview):
    assert "sums up several impressions" in preview(LOG.assign(impressions=LOG.item_id), status=2)


def test_a_time_under_an_unknown_name_is_pointed_out(preview):
    printed = preview(LOG.rename(columns={"timestamp": "servedTime"}))
    assert "Columns not used: servedTime." in printed and "--column timestamp=NAME" in printed


def test_a_feed_needs_no_position(preview):
    log = LOG.rename(columns={"item_id": "video_id", "click": "is_click"})
    log = log.assign(date=TIMES.dt.strftime("%Y%m%d"), time_ms=LOG.timestamp * 1000, is_like=0)
    printed = preview(log.drop(columns=["position", "request_id", "timestamp"]))
    assert NO_POSITIONS in printed and "timestamp=time_ms" in printed


@pytest.mark.parametrize(
    "log",
    [
        events(),
        events().drop(columns="request_id"),
        events().drop(columns="request_id").iloc[::-1],
        events("SHOW", "Tap", position=None, request_id=None).rename(columns={"event": "what"}),
        events(timestamp=HITS.timestamp - 2),
        pd.concat(
            [
                events(),
                events().tail(50),
                events("like").head(9),
                events("login").head(3).assign(item_id=None),
            ]
        ),
    ],
    ids=range(6),
)
def test_a_click_event_finds_its_impression(preview, log):
    assert WHOLE in preview(log)


def test_events_with_unknown_names_are_asked_about(preview):
    message = preview(events("e1", "e2"), status=2)
    assert "e1, e2" in message and "--event click=VALUE" in message
    assert WHOLE in preview(events("e1", "e2"), "--event", "click=e2")
    assert "holds only e1, e2" in preview(events("e1", "e2"), "--event", "click=e3", status=2)
    only_chosen = preview(events("e1", "e2"), "--event", "click=e1", "--event", "impression=")
    assert INTERACTIONS in only_chosen


def test_clicks_that_match_no_impression_stop_the_run(preview):
    log = events(request_id=HITS.request_id + 1000)
    assert f"{CLICKS} of its {CLICKS} clicks follow no impression" in preview(log, status=2)
    assert WHOLE in preview(log, "--column", "request_id=")


BARE = SLATES[["user_id", "timestamp"]]
RECORDS = [
    [{"id": i, "clicked": c} for i, c in zip(r.item_id, r.click, strict=True)] for r in SLATES.itertuples()
]


@pytest.mark.parametrize(
    ("log", "name"),
    [
        (SLATES, "log.parquet"),
        (SLATES, "log.csv"),
        (SLATES, "log.jsonl"),
        (BARE.assign(item_id=SLATES.item_id, hit=SLATES.click), "log.parquet"),
        (BARE.assign(item=joined(SLATES.item_id, "|"), click=joined(SLATES.click, "|")), "log.csv"),
        (BARE.assign(items=joined(SLATES.item_id, ","), clicked=joined(CHOSEN, ",")), "log.csv"),
        (BARE.assign(anything=marked(SLATES)), "log.csv"),
        (
            BARE.assign(article_id=7, article_ids_inview=SLATES.item_id, article_ids_clicked=CHOSEN),
            "log.parquet",
        ),
        (BARE.assign(items=RECORDS), "log.jsonl"),
        (BARE.assign(items=RECORDS), "log.parquet"),
    ],
    ids=range(10),
)
def test_a_row_for_each_slate_is_unnested(preview, log, name):
    assert WHOLE in preview(log, name=name)


def test_mind_is_read_without_a_header_and_its_shuffled_order_is_no_position(preview):
    slates = LOG.sample(frac=1, random_state=0).groupby(["request_id", "user_id", "timestamp"]).agg(list)
    slates = slates.reset_index()
    times = pd.to_datetime(slates.timestamp, unit="s").dt.strftime("%m/%d/%Y %I:%M:%S %p")
    log = slates[["request_id"]].assign(
        u="U" + slates.user_id.astype(str), t=times, h="N1 N2", s=marked(slates)
    )
    printed = preview(log, name="behaviors.tsv", sep="\t", header=False)
    assert NO_POSITIONS in printed and "Columns not used: history." in printed


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (BARE.assign(item_id=SLATES.item_id), "each row holds a list of items"),
        (BARE.assign(item_id=joined(SLATES.item_id)), "each row holds a list of items"),
        (
            SLATES.assign(click=[*SLATES.click[:-1], [1]]),
            "row 600 of the data has lists of different lengths",
        ),
        (SLATES.assign(click=SLATES.click.map(max)), "that is not in its list"),
    ],
)
def test_a_slate_without_its_clicks_is_refused(preview, log, message):
    assert message in preview(log, name="log.parquet", status=2)


@pytest.mark.parametrize(
    "text",
    [
        RATINGS.to_csv(index=False, header=False, sep="\t"),
        RATINGS.to_csv(index=False, header=False).replace(",", "::"),
        RATINGS.to_csv(index=False, header=["userId", "movieId", "rating", "timestamp"]),
        RATINGS.to_csv(
            index=False, sep="\t", header=["user_id:token", "item_id:token", "r:float", "timestamp:float"]
        ),
    ],
    ids=["u.data", "ratings.dat", "ratings.csv", "inter"],
)
def test_ratings_are_interactions(preview, text):
    assert INTERACTIONS in preview(text)


@pytest.mark.parametrize("header", [False, list("abcdef")])
def test_columns_may_go_by_number(preview, header):
    assert "--column item_id=NAME" in preview(LOG, header=header, status=2)
    numbers = [f"--column={role}={place + 1}" for place, role in enumerate(LOG.columns)]
    assert WHOLE in preview(LOG, *numbers, header=header)
    assert "numbered from 1 to 6" in preview(LOG, "--column=item_id=0", header=header, status=2)


@pytest.mark.parametrize("code", ["%Y%m%d%H", "%y%m%d%H", "%Y%m%d%H%M", "%y%m%d%H%M", "%Y%m%d%H%M%S"])
def test_a_date_code_is_not_unix_time(preview, code):
    assert WHOLE in preview(LOG.drop(columns="timestamp").assign(hour=TIMES.dt.strftime(code)))


def test_a_code_that_two_patterns_fit_is_asked_about(preview):
    log = LOG.assign(timestamp=TIMES.dt.strftime("%d%m%Y"))
    assert "--time-format %d%m%Y" in preview(log, status=2)
    assert WHOLE in preview(log, "--time-format", "%d%m%Y")


@pytest.mark.parametrize(
    "strays", [[0, 0, 0], [START - 2 * DAY, START + 9 * DAY], [1e9] * 40, [253402214400]]
)
def test_stray_dates_are_left_out(preview, strays):
    extra = LOG.head(len(strays)).assign(timestamp=np.int64(strays), request_id=-5)
    printed = preview(pd.concat([extra, LOG]))
    assert WHOLE in printed and f"Left out {len(strays)} row" in printed


def test_mixed_units_of_time_are_refused(preview):
    log = LOG.assign(timestamp=LOG.timestamp * np.where(LOG.index < 1000, 1000, 1))
    assert "mixes units" in preview(log, status=2)


def test_a_log_of_years_is_read_whole(preview):
    days = np.random.default_rng(0).exponential(400, 3000).astype(int)
    printed = preview(RATINGS.assign(timestamp=1_000_000_001 + days * DAY), "--repeats", "keep")
    assert f"3,000 interactions, 60 users, 80 items, {len(set(days)):,} days" in printed


@pytest.mark.parametrize(
    "log",
    [
        pd.concat([LOG, HITS, HITS]),
        pd.concat([LOG, LOG]).drop(columns="request_id"),
        pd.concat([LOG.assign(click=0), HITS.assign(timestamp=HITS.timestamp + 9)]),
        pd.concat([SLATES, SLATES.head(50)]).drop(columns="request_id"),
    ],
    ids=range(4),
)
def test_an_impression_counts_once(preview, log):
    printed = preview(log)
    assert WHOLE in printed and "repeated rows" in printed


def test_rows_that_may_really_be_alike_are_kept_or_asked_about(preview):
    daily = LOG.drop(columns="request_id").assign(timestamp=TIMES.dt.date)
    assert WHOLE in preview(daily)
    assert WHOLE in preview(LOG.assign(request_id=LOG.user_id))  # A session's id
    daily = daily.drop_duplicates(["user_id", "timestamp", "item_id", "position"])
    fanned = pd.concat([daily, daily[daily.click == 1]])
    assert "--repeats merge or --repeats keep" in preview(fanned, status=2)
    assert f"Read {len(daily):,} impressions" in preview(fanned, "--repeats", "merge")
    assert f"Read {len(fanned):,} impressions" in preview(fanned, "--repeats", "keep")


@pytest.mark.parametrize("from_zero", [30, 300, 570])
def test_positions_from_0_and_from_1_are_aligned(preview, from_zero):
    log = LOG.assign(position=LOG.position - (LOG.request_id < from_zero))
    assert WHOLE in preview(log)
    assert WHOLE in preview(log.drop(columns="request_id"))


def test_mixed_origins_are_refused_where_slates_are_unknown_and_a_banner_is_not_one(preview):
    log = LOG.assign(position=LOG.position - LOG.request_id % 2)[["item_id", "position", "click"]]
    assert "from 0 and others from 1" in preview(log, status=2)
    banners = LOG[LOG.position == 1].head(300).assign(position=0)
    assert "6 positions" in preview(pd.concat([LOG, banners]))


@pytest.mark.parametrize("name", ["log.csv", "log.parquet"])
@pytest.mark.parametrize("role", ["user_id", "item_id"])
def test_ids_that_a_float_rounded_are_refused(preview, name, role):
    assert WHOLE in preview(LOG.astype({role: float}), name=name)
    for rounded in ((LOG[role] + 2**60).astype(float), (LOG[role] + 2**25).astype(np.float32)):
        if name == "log.csv":  # Older pandas writes a float32 in full, like any exact id.
            rounded = rounded.map(np.format_float_scientific)
        assert "export the column again" in preview(LOG.assign(**{role: rounded}), name=name, status=2)


@pytest.mark.parametrize(("guest", "slates"), [(-1, 300), (-1, 2), ("Guest", 5), (0, 50), ("a99f214a", 300)])
def test_guests_are_not_one_user(preview, guest, slates):
    guests = LOG.head(5 * slates).assign(user_id=guest, request_id=LOG.request_id + 1000)
    log = pd.concat([LOG, guests])
    printed = preview(log)
    assert "60 users" in printed and f"{5 * slates:,} rows with no known user" in printed
    assert "61 users" in preview(log, "--guest", "")


def test_an_ordinary_user_0_stays_unless_named(preview):
    log = LOG.assign(user_id=LOG.user_id - 1)
    assert WHOLE in preview(log)
    assert "59 users" in preview(log, "--guest", "0")
