import numpy as np
import pandas as pd
import pytest

import traitscope as ts
from traitscope.export.newick import newick

TREE = "((a:1,b:1):1,((c:0.5,d:0.5):1,(e:1,f:1):0.5):0.5);"
VALUES = dict(zip("abcdef", (1, 3, 2, 7, 5, 4), strict=True))


def table(*cells, separator=","):
    rows = [
        (name, str(value), cell) for (name, value), cell in zip(VALUES.items(), cells, strict=True)
    ]
    return "\n".join(map(separator.join, [("species", "mass", "diet"), *rows]))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("fish", "Fish ", "fish", "seeds", "seeds", "NA"), ["fish"] * 3 + ["seeds"] * 2 + [""]),
        (("0", "0.0", "1", "1.0", "", "?"), ["0", "0", "1", "1", "", ""]),
        (
            ("none", "none", "spines", "plates", "spines/plates", "a/b"),
            ["none", "none", "spines", "plates", "plates|spines", "a/b"],
        ),
    ],
)
def test_groups_are_read_as_people_write_them_and_no_tip_is_dropped(cells, expected):
    data = ts.load(TREE, table(*cells), groups="Diet")
    assert (data.trait, data.groups.label, data.groups.cells) == ("mass", "diet", expected)
    uncertain = next(note.names for note in data.notes if note.code == "uncertain-groups")
    assert uncertain == tuple(
        n for n, c in zip(VALUES, expected, strict=True) if c in ("", "plates|spines")
    )


def test_a_frame_a_series_and_a_long_table_give_the_same_groups():
    diets = pd.Series(["x", "x", "y", "y", None, "y"], list(VALUES), name="diet")
    frame = pd.DataFrame({"mass": VALUES, "diet": diets})
    long = (
        frame.rename_axis("species")
        .reset_index()
        .melt("species", var_name="trait")
        .to_csv(index=False)
    )
    sets = (
        ts.load(TREE, frame, groups="diet"),
        ts.load(TREE, VALUES, groups=diets),
        ts.load(TREE, long, "mass", groups="diet"),
    )
    assert [data.groups.cells for data in sets] == [["x", "x", "y", "y", "", "y"]] * 3


def test_rows_that_disagree_leave_a_species_in_either_group():
    text = table("x", "x", "y", "y", "z", "z") + "\na,2,y"
    assert ts.load(TREE, text, groups="diet").groups.cells[0] == "x|y"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"groups": "dite"}, 'could be groups: "diet"'),
        ({"groups": "mass", "trait": "mass"}, "both the trait and its groups"),
        ({"groups": dict.fromkeys("abc", "x")}, "two groups are needed"),
        ({"groups": "clades"}, "first name"),
        ({"clades": {"a": ["c", "d"]}}, "name of a tip"),
        ({"clades": {"One": ["c"]}}, "one species"),
        ({"clades": {"One": ["c", "d"], "Two": ["d", "c"]}}, "same clade"),
        ({"clades": {"One": ["c", "zz"]}}, "no tip"),
    ],
)
def test_groups_that_cannot_be_used_are_refused(options, words):
    with pytest.raises(ts.InputError, match=words):
        ts.load(TREE, table("x", "x", "x", "y", "y", "y"), **options)


def test_a_measurement_is_not_taken_for_groups():
    data = ts.example("mammals")
    with pytest.raises(ts.InputError, match="at most 12 groups"):
        data.group_by(dict(zip(data.tree.tip_names, data.values, strict=True)))


def test_a_clade_keeps_its_name_when_a_tip_that_spans_it_has_no_value():
    values = {name: value for name, value in VALUES.items() if name != "c"}
    data = ts.load(TREE, values, clades={"Big": ["c", "f"], "Small": ["c", "d"]}, groups="clades")
    assert data.tree.node_names[data.tree.find(["d", "f"])] == "Big"
    assert data.groups.cells == ["(the rest)"] * 2 + ["Big"] * 3
    assert ("lost-clades", ("Small",)) in [(note.code, note.names) for note in data.notes]
    assert data.without("e").tree.clade_names[0][1] == "Big"


def test_naming_a_clade_changes_no_p_value():
    data = ts.example("mammals")
    named = data.name_clades({"Aaa": ["U._arctos", "C._lupus"]})
    first, second = (ts.rate_variation_test(one, 19).null_statistics for one in (data, named))
    np.testing.assert_array_equal(first, second)


def test_every_map_of_one_tree_is_read_and_maps_of_other_trees_are_not():
    tree = ts.simulate_tree(12, seed=1)
    sets = [ts.simulate(tree, "groups", seed=seed) for seed in range(3)]
    maps = [newick(tree, data.truth.history) for data in sets]
    values = dict(zip(tree.tip_names, sets[0].values, strict=True))
    read = ts.load("".join(maps), values).groups
    for found, data in zip(read.maps, sets, strict=True):
        np.testing.assert_array_equal(found.state, data.truth.history.state)
        np.testing.assert_allclose(found.time, data.truth.history.time)
    other = ts.simulate(ts.simulate_tree(12, seed=2), "groups")
    assert len(ts.load(maps[0] + newick(other.tree, other.truth.history), values).groups.maps) == 1
