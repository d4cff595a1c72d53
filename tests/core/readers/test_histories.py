import pickle
from dataclasses import replace

import numpy as np
import pytest
from sample_files import note

import traitscope as ts

VALUES = {"A": 1, "B": 2, "C": 4, "D": 8}
FROM_TIP = "((A:{y,0.75:x,0.25},B:{x,1}):{x,1.5:z z,0.5},(C:{z z,1},D:{y,0.5:z z,0.5}):{z z,2})"
FROM_ROOT = "((A:{x,0.25:y,0.75},B:{x,1}):{z z,0.5:x,1.5},(C:{z z,1},D:{z z,0.5:y,0.5}):{z z,2})"
COMMENTED = (
    "((A:[&map={y,0.75,x}]1,B:[&map={x}]1):[&map={x,1.5,z z}]2,"
    "(C:[&map={z z}]1,D:[&map={y,0.5,z z}]1):[&map={z z}]2)"
)
NUMBERED = FROM_TIP.translate(str.maketrans("ABCD", "1234"))
WRITINGS = {
    "version 1.0": f"{FROM_TIP};",
    "from the root": f"{FROM_ROOT};",
    "version 1.5": f"{COMMENTED};",
    "with a mapped root": f"{FROM_TIP}:{{z z,0}};",
    "SMPTREES": (
        "#NEXUS\nBEGIN SMPTREES;\nTRANSLATE\n1 A,\n2 B,\n3 C,\n4 D\n;\n"
        f"TREE * UNTITLED = [&R] {NUMBERED};\nEND;"
    ),
}
SEGMENTS = {
    "A + C": [],
    "A + B": [("z z", 0.5), ("x", 1.5)],
    "A": [("x", 0.25), ("y", 0.75)],
    "B": [("x", 1)],
    "C + D": [("z z", 2)],
    "C": [("z z", 1)],
    "D": [("z z", 0.5), ("y", 0.5)],
}


def segments(data):
    return {
        name: data.groups.maps[0].segments(node) for node, name in enumerate(data.tree.node_names)
    }


@pytest.mark.parametrize("text", WRITINGS.values(), ids=WRITINGS)
def test_each_way_of_writing_gives_the_segments_from_root_to_tip(text):
    data = ts.load(text, VALUES)
    assert data.tree.branch_length.tolist() == [0, 2, 1, 1, 2, 1, 1]
    assert segments(data) == segments(pickle.loads(pickle.dumps(data))) == SEGMENTS
    assert [note.code for note in data.notes] == ["mapped-history"]


def test_branches_that_are_joined_join_their_segments():
    whole = ts.load(f"{FROM_TIP};", VALUES)
    for data in (whole.without("B"), ts.load(f"{FROM_TIP};", VALUES | {"B": None})):
        assert segments(data)["A"] == [("z z", 0.5), ("x", 1.75), ("y", 0.75)]


def test_a_moved_root_a_merged_branch_and_a_merged_tip_take_their_segments_along():
    clade = "((A:{b,0},E:{b,0}):{b,0.5:a,0.5},(B:{a,1},C:{a,1}):{a,0})"
    data = ts.load(f"({clade}:{{a,1:c,1}},D:{{c,3}});", {"A": 1, "E": 1, "B": 2, "C": 4})
    assert data.groups.names == ("a", "b")
    assert segments(data) == {
        "A + B": [],
        "A": [("a", 0.5), ("b", 0.5)],
        "B": [("a", 1)],
        "C": [("a", 1)],
    }


def test_a_sampled_ancestor_has_the_state_of_its_node():
    text = "(((A:{c,0.5:b,0.5})F:{b,0.5:a,0.5},B:{a,2}):{a,1},C:{a,3});"
    found = segments(ts.load(text, {"A": 1, "B": 2, "C": 4, "F": 3}))
    assert (found["F"], found["A"], found["B"]) == (
        [("b", 0)],
        [("b", 0.5), ("c", 0.5)],
        [("a", 2)],
    )


@pytest.mark.parametrize("seed", range(5))
def test_pruning_keeps_the_time_that_each_lineage_spent_in_each_state(seed):
    tree, random = ts.simulate_tree(30, seed=seed), np.random.default_rng(seed)
    state, share = random.integers(3, size=tree.n_nodes), random.uniform(size=tree.n_nodes)
    spent, names = np.zeros((tree.n_nodes, 3)), dict(zip(tree.tips, tree.tip_names, strict=True))

    def written(node):
        up, length = tree.parent[node], tree.branch_length[node]
        early, late = length * share[node], length * (1 - share[node])
        if node:
            spent[node] = spent[up] + early * np.eye(3)[state[up]] + late * np.eye(3)[state[node]]
        below = (
            names.get(node) or f"({','.join(map(written, np.flatnonzero(tree.parent == node)))})"
        )
        return f"{below}:{{{state[node]},{late}:{state[up]},{early}}}" if node else f"{below};"

    kept = [tree.tips[0], *random.choice(tree.tips[1:-1], 6, replace=False), tree.tips[-1]]
    data = ts.load(written(0), {names[tip]: at for at, tip in enumerate(kept)})
    for tip in kept:
        found = np.zeros(3)
        for node in data.tree.lineage(data.tree.find(names[tip])):
            for name, time in data.groups.maps[0].segments(node):
                found[int(name)] += time
        np.testing.assert_allclose(found, spent[tip], atol=1e-14)


def test_a_history_that_jumps_at_a_node_or_has_gaps_is_reported():
    jumps = ts.load(FROM_TIP.replace("B:{x", "B:{y") + ";", VALUES)
    assert note(jumps, "broken-history").names == ("B",)
    gaps = ts.load(FROM_TIP.replace("{x,1})", "1)") + ";", VALUES)
    assert (gaps.groups, note(gaps, "partial-history").names) == (None, ("B",))


def test_a_history_cannot_be_kept_on_another_tree():
    data = ts.load(f"{FROM_TIP};", VALUES)
    with pytest.raises(ts.InputError, match="groups=None"):
        replace(data, tree=replace(data.tree, branch_length=2 * data.tree.branch_length))
