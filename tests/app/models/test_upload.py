import pytest

import traitscope as ts
from traitscope.app.models.sources import given
from traitscope.app.models.upload import File, Upload

TREE = File("t.nwk", b"((a:1,b:1):1,(c:1,d:1):1);\n((a:1,c:1):1,(b:1,d:1):1);")
TABLE = File("t.csv", b"species,mass,length\na,1,5\nb,2,7\nc,4,6\nd,8,9\n")


def test_several_traits_are_offered_and_none_is_guessed():
    upload = Upload(tree=TREE, table=TABLE)
    assert (upload.result.columns, upload.result.data) == (("mass", "length"), None)
    upload.param.update(trait="mass", transform="log", tree_index=1)
    assert upload.result.data.trait == "log(mass)"
    assert upload.result.data.tree.tip_names == ("a", "c", "b", "d")


def test_a_path_in_a_file_is_not_followed(tmp_path):
    path = tmp_path / "tree.nwk"
    path.write_bytes(TREE.contents)
    reading = Upload(tree=File("", bytes(path)), table=TABLE, trait="mass").result
    assert reading.data is None
    assert reading.problem


def test_all_the_trees_and_traits_of_an_upload_can_be_fitted_but_not_without_limit():
    source = Upload(tree=TREE, table=TABLE, trait="mass").result.source
    assert len(source.analyse_many(source.traits, 20, replicates=0).fits) == 4
    with pytest.raises(ts.InputError, match="up to 500"):
        source.analyse_many(source.traits * 200, 20)


def test_many_fits_of_a_given_data_set_keep_its_standard_errors():
    values = {"a": 1, "b": 2, "c": 4, "d": 8}
    data = ts.load("((a:1,b:1):1,(c:1,d:1):1);", values, se=dict.fromkeys(values, 1.5))
    many = given(data).analyse_many((data.trait,), 1, replicates=0)
    assert many.fits["sigma2"][0] == pytest.approx(ts.fit_bounded(data).sigma2)


def test_a_column_of_errors_is_not_applied_to_another_trait():
    table = File("t.csv", b"species,mass,mass_se,length\na,1,1,5\nb,2,1,7\nc,4,2,6\nd,8,1,9\n")
    assert Upload(tree=TREE, table=table, trait="mass", se="mass_se").result.source.traits == (
        "mass",
    )


def test_a_corrected_table_keeps_the_choices_and_another_table_does_not():
    upload = Upload(tree=TREE, table=TABLE, trait="mass", transform="log", se="length")
    upload.table = File("t.csv", TABLE.contents.replace(b"8", b"9"))
    assert (upload.result.data.trait, upload.result.se) == ("log(mass)", "length")
    upload.table = File("u.csv", b"species,span\na,1\nb,2\nc,4\nd,8\n")
    assert (upload.result.data.trait, upload.result.se) == ("span", None)


def test_many_fits_read_the_table_with_the_same_choices():
    table = File("t.csv", b"one;other;mass\na;b;1.500\nb;a;850\nc;d;4\nd;c;8\n")
    reading = Upload(tree=TREE, table=table, species="other", decimal=",").result
    many = reading.source.analyse_many(("mass",), 1, replicates=0, models="bounded")
    assert many.data.values.tolist() == reading.data.values.tolist() == [850, 1500, 8, 4]


def test_a_sheet_or_a_column_that_the_table_lacks_is_no_longer_chosen():
    reading = Upload(tree=TREE, table=TABLE, trait="mass", sheet="b", species="taxon").result
    assert (reading.sheet, reading.species, reading.chosen.species) == (None, None, "species")
    assert reading.data.values.tolist() == [1, 2, 4, 8]


def test_only_a_tree_without_a_root_is_marked_as_such():
    assert Upload(tree=File("t.nwk", b"((a:1,b:2):2,c:3,d:1);")).result.unrooted
    assert not Upload(tree=File("unrooted.nwk", b"((a:1,b:2):2,c")).result.unrooted


def test_a_damaged_tree_is_refused_before_there_is_a_table():
    assert "cut short" in Upload(tree=File("t.nwk", TREE.contents[:12])).result.problem
