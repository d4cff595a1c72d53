import pytest
from browsing import choose, enter, give, press, said, turn_to, wait_for
from playwright.sync_api import expect
from sample_files import case_files

from traitscope.readers.limits import MAX_BYTES

TREE = "((A:1,B:1):1,(C:1,D:1):1);"
TABLE = "species,mass\nA,1\nB,2\nC,4\nD,8\n"


@pytest.fixture
def page(visit):
    return visit("?page=data")


def shows(page, text):
    expect(said(page, text)).to_be_visible()


def test_the_chosen_sheet_is_shown_and_another_can_be_picked(page):
    for which, file in zip(("tree", "table"), case_files("sheet-choice"), strict=True):
        give(page, which, file)
    expect(page.locator(".sheet-choice")).to_contain_text("Automatic: Tree_names")
    expect(page.locator(".species-choice")).to_contain_text("Automatic: Species3")
    expect(page.locator(".decimal-choice")).to_contain_text("Automatic: point")
    choose(page, "Sheet", "Checklist_names")
    shows(page, "at 9 tips")
    expect(page.locator(".species-choice")).to_contain_text("Automatic: Species1")


def test_a_table_that_is_refused_for_want_of_a_choice_offers_that_choice(page):
    give(page, "tree", TREE)
    give(page, "table", "one;other;mass\nA;B;1.500\nB;A;850\nC;D;4\nD;C;8\n")
    shows(page, "name equally many tips")
    choose(page, "Species column", "other")
    shows(page, "could mean 1.5 or 1500")
    choose(page, "Decimal mark", "comma")
    shows(page, "mass from 4 to 1500")


def test_the_unit_of_time_reaches_the_plots_as_text(page):
    give(page, "tree", TREE)
    give(page, "table", TABLE)
    shows(page, "mass from 1 to 8")
    enter(page, "Unit of time, such as Myr", "<b>Myr")
    press(page, "Explore these data")
    page.wait_for_function(
        """[...Bokeh.documents[0].all_models].some(
             (model) => model.axis_label === "Time before the present (<b>Myr)")"""
    )


def test_a_shortened_list_of_names_can_be_opened(page):
    give(page, "tree", TREE)
    give(page, "table", TABLE + "".join(f"<i>other{at},1\n" for at in range(500)))
    notes = page.locator(".notes").first
    expect(notes).to_contain_text("and 492 more")
    page.get_by_role("button", name="Show all 500").click()
    expect(notes).to_contain_text("<i>other498, <i>other499.")
    page.get_by_role("button", name="Show fewer").click()
    expect(notes).to_contain_text("and 492 more")


def test_a_three_way_base_can_be_declared_the_root(page):
    give(page, "table", TABLE)
    give(page, "tree", "((A:1,B:2):2,C:3,D:1);")
    shows(page, "three branches at its base")
    page.get_by_text("The base of this tree is its true root").click()
    shows(page, "mass from 1 to 8")


def test_a_matrix_in_the_trees_file_needs_no_table(page):
    give(page, "tree", case_files("mesquite-project")[0])
    shows(page, "character 1 from 0.065 to 112.6")
    shows(page, "from the matrix in the tree's file")


def test_an_empty_file_is_not_ticked(page):
    give(page, "table", TABLE)
    shows(page, "Uploaded table.txt")
    give(page, "table", "")
    expect(page.get_by_role("alert").filter(has_text="It is empty")).to_be_visible()
    shows(page, "Drop a table here")


def test_an_oversized_file_is_told_the_limit(page, tmp_path):
    with (big := tmp_path / "big.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    give(page, "table", big)
    expect(page.get_by_role("alert").filter(has_text="larger than 100 MB")).to_be_visible()
    give(page, "table", TABLE)
    shows(page, "The table is in")


def test_the_upload_and_its_trait_wait_while_an_example_is_on_show(page):
    page.get_by_label("Or paste a tree").fill(TREE)
    page.keyboard.press("Tab")
    give(page, "table", "species,mass,length\nA,1,3\nB,2,9\nC,4,5\nD,8,6\n")
    choose(page, "Trait column", "mass")
    press(page, "Explore these data")
    choose(page, "Trait", "length")
    wait_for(page, "density", "tips", lambda found: found["y"] == [3, 9, 5, 6])
    choose(page, "Data", "Turtles")
    turn_to(page, "Your data")
    shows(page, "Your files give length from 3 to 9")
    shows(page, "The other pages show Turtles")
    press(page, "Explore these data")
    wait_for(page, "density", "tips", lambda found: found["y"] == [3, 9, 5, 6])
