import pytest

from simulator.core.errors import InputError
from simulator.scenario.reading import read_file, read_override

BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "s.yaml").write_bytes(text.encode(encoding))
        return read_file(tmp_path / "s.yaml")

    return read_text


def test_yaml_1_2_and_text_that_stays_text(read):
    data = read("title: 1.10\nx: 1e-3\noff: no\nwhen: 2026-01-02\n0.50: {like: 0.10}")
    assert data == {"title": "1.10", "x": 0.001, "off": "no", "when": "2026-01-02", "0.50": {"like": "0.10"}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows(read, encoding):
    assert read("title: 推荐\r\ndays: 3\r\n", encoding) == {"title": "推荐", "days": 3}


def test_merged_keys_keep_their_line(read):
    merged = read("a: &a\n  x: 1\n  y: 1\nb: {<<: *a, y: 2}")["b"]
    assert merged == {"x": 1, "y": 2}
    assert [key.origin[-6:] for key in merged] == ["line 2", "line 4"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("- 1", "key: value"),
        ("a: 1\na: 2", "line 2: a: this key is repeated"),
        ("a: [1,000]", "line 1: a: '000' has a leading zero"),
        ("a:\n\tb: 1", "line 2.*tabs"),
        ("a: 1\nb: c: d", "line 2: not valid YAML"),
        ("a: !custom x", "tag"),
        ("a: &a [*a]", "nested deeper"),
        pytest.param("a: " + "[" * 600, "nested deeper", id="deep"),
        pytest.param(BOMB, "aliases", id="bomb"),
        pytest.param("#" * 300_000, "larger than the limit", id="large"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_overrides():
    assert read_override("a.b={c: [1, 2]}") == {"a.b": {"c": [1, 2]}}
    assert read_override("title=Why: a=b?") == {"title": "Why: a=b?"}
    with pytest.raises(InputError, match=r"key\.path=value"):
        read_override("days=")


def test_a_no_break_space_is_named(tmp_path):
    (tmp_path / "pasted.yaml").write_text("title:\xa0t\ndays: 3\n", encoding="utf-8")
    with pytest.raises(InputError, match="no-break space"):
        read_file(tmp_path / "pasted.yaml")


def test_half_a_character_is_refused(tmp_path):
    (tmp_path / "odd.yaml").write_text('title: "\\ud800"\n', encoding="utf-8")
    with pytest.raises(InputError, match=r"line 1.*half of a character"):
        read_file(tmp_path / "odd.yaml")


def test_like_is_text_for_an_arm_and_a_number_for_the_signal():
    assert read_override(
        "arms.b={like: 1.0, world.reactions.like: 0.5, system.objective.weights: {like: 2}}"
    ) == {"arms.b": {"like": "1.0", "world.reactions.like": 0.5, "system.objective.weights": {"like": 2}}}
