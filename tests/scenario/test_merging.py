import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator.core.errors import InputError
from simulator.scenario.keys import leaves
from simulator.scenario.merging import expand, merge

names = st.sampled_from("abc")
values = st.recursive(st.integers(), lambda inner: st.dictionaries(names, inner, min_size=1), max_leaves=8)
trees = st.dictionaries(names, values)


@given(trees)
def test_dots_stand_for_nesting(tree):
    assert expand({".".join(path): value for path, value in leaves(tree)}) == tree


@given(trees, trees)
def test_a_patch_wins_and_keeps_the_bases_order(base, patch):
    merged = merge(base, patch)
    assert dict(leaves(patch)).items() <= dict(leaves(merged)).items()
    assert list(merged)[: len(base)] == list(base)
    assert merge(merged, patch) == merged


def test_only_a_changed_use_replaces_settings():
    base = {"use": "a", "size": 1}
    assert merge(base, {"use": "b"}) == {"use": "b"}
    assert merge(base, {"use": "a"}) == base


def test_an_arms_name_keeps_its_dots():
    expected = {"arms": {"t_0.5": {"system": {"x": 1}}}}
    assert expand({"arms": {"t_0.5": {"system.x": 1}}}) == expand({"arms.t_0.5.system.x": 1}) == expected


def test_a_key_repeated_through_dots_is_refused():
    with pytest.raises(InputError, match=r"a\.b: this key is repeated"):
        expand({"a.b": 1, "a": {"b": 2}})
