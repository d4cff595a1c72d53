"""Which column names the species, and which tip a name means."""

import pytest
from sample_files import by_name, note

import traitscope as ts
from traitscope.readers.loading import trait_columns

TREE = "((Aus_bus:1,Aus_cus:1):1,(Dus_eus:1,Dus_fus:1):1);"
VALUES = {"Aus bus": 1, "Aus cus": 2, "Dus eus": 4, "Dus fus": 8}
TWO_COLUMNS = "old,new,x\nAus cus,Aus bus,1\nAus bus,Aus cus,2\nDus eus,Dus eus,4\n{},Dus fus,8\n"


def test_the_column_that_names_most_tips_is_used_and_the_other_is_named():
    data = ts.load(TREE, TWO_COLUMNS.format("Xus fus"))
    assert data.values.tolist() == [1, 2, 4, 8]
    assert note(data, "species-column").names == ('"old" (3 tips)',)


def test_of_two_equal_columns_that_disagree_the_user_must_name_one():
    table = TWO_COLUMNS.format("Dus fus")
    with pytest.raises(ts.InputError, match="keyword for this is species="):
        ts.load(TREE, table)
    assert ts.load(TREE, table, species="Old").values.tolist() == [2, 1, 4, 8]
    assert trait_columns(TREE, table, species="new") == ["x"]
    with pytest.raises(ts.InputError, match='Those that do: "old", "new"'):
        ts.load(TREE, table, species="x")


def test_naming_the_species_settles_a_table_beside_another():
    rows = ["Aus bus,1,,Dus eus,30", "Aus cus,2,,Aus cus,20", "Dus eus,3,,Aus bus,10"]
    table = "\n".join(["who,mass,,which,length", *rows])
    assert ts.load(TREE, table, "length", species="which").values.tolist() == [10, 20, 30]


def test_genus_and_epithet_can_be_named_wherever_they_stand():
    table = "epithet,x,genus\nbus,1,Aus\ncus,2,Aus\neus,4,Dus\n"
    assert ts.load(TREE, table, species="genus + epithet").values.tolist() == [1, 2, 4]


def test_a_column_of_row_numbers_can_be_named_as_the_tips():
    table = "id,species,x\n1,Aus,7\n2,Bus,8\n3,Cus,9\n"
    assert ts.load("((1:1,2:1):1,3:2);", table, species="id").values.tolist() == [7, 8, 9]


@pytest.mark.parametrize(
    "suffix",
    ["_CANIDAE_CARNIVORA", "_FABACEAE", "_ott247341", " ott5", "_(species_in_Holozoa)_ott12"],
)
def test_a_databases_suffix_is_left_off_to_match(suffix):
    tree = f"(('Aus_bus{suffix}':1,'Aus_cus{suffix}':1):1,('Dus_eus{suffix}':1,Dus_fus:1):1);"
    data = ts.load(tree, VALUES)
    assert data.values.tolist() == [1, 2, 4, 8]
    assert note(data, "tip-suffix").names == data.tree.tip_names[:3]
    assert data.without("Aus bus").tree.n_tips == 3


def test_a_suffix_never_joins_two_tips_or_a_subspecies_to_its_species():
    tips = ["Aus_bus_ott1", "Aus_bus_ott2", "Aus_cus_ott3", "Aus_cus", "Dus_eus_minor", "X", "Y"]
    data = ts.load(f"({','.join(f'{tip}:1' for tip in tips)});", VALUES | {"X": 5, "Y": 6})
    assert by_name(data) == {"Aus_cus": 2, "X": 5, "Y": 6}
    assert note(data, "unclear-name").names == ("Aus bus (Aus_bus_ott1 or Aus_bus_ott2)",)


def test_a_misspelling_of_a_suffixed_tip_is_suggested():
    tree = "((Canis_lupus_CANIDAE_CARNIVORA:1,A:1):1,(B:1,C:1):1);"
    data = ts.load(tree, {"Canis lupis": 1, "A": 2, "B": 3, "C": 4})
    assert "Canis lupis for the tip Canis_lupus_CANIDAE" in note(data, "misspelling")


ANCESTORS = "((((A:1)Late[&index=5]:1)Early:1,B:3)Clade:1,(C:2)Genus:2)"


def test_a_named_node_with_one_child_counts_if_the_table_has_it():
    values = {"A": 1, "B": 2, "C": 4, "Late": 1.5, "Early": 3}
    data = ts.load(f"{ANCESTORS};", values)
    same = ts.load("(((Early:0,(Late:0,A:1):1):1,B:3):1,C:4);", values)
    assert by_name(data) == values
    assert data.tree.tip_names == same.tree.tip_names
    assert data.tree.parent.tolist() == same.tree.parent.tolist()
    assert data.tree.branch_length.tolist() == same.tree.branch_length.tolist()
    assert "Genus" not in " ".join(data.notes)


def test_a_fossil_can_be_the_root_and_can_be_numbered_in_a_translate_table():
    text = "begin trees; translate 1 A, 2 B, 3 Stem; tree t = ((1:1,2:1,C:1):2)3:0; end;"
    data = ts.load(text, {"A": 1, "B": 2, "C": 4, "Stem": 3})
    assert data.tree.depth[data.tree.tips].tolist() == [0, 3, 3, 3]
    assert by_name(data)["Stem"] == 3
