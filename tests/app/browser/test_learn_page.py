"""The Learn page as a student meets it."""

from urllib.parse import parse_qs, urlsplit

import numpy as np
from browsing import changes, columns, said, wait_for
from playwright.sync_api import expect

from traitscope.app.learn import simulated
from traitscope.app.learn.landscape_figures import true_density

# The times of the points that a layer really draws, after the browser has hidden the future.
DRAWN = """([plot, layer]) => {
  const { renderers } = Bokeh.documents[0].get_model_by_name(plot)
  const glyph = Bokeh.index.find_one(renderers.find((r) => r.name === layer))?.glyph
  return glyph?.y ? Array.from(glyph.x).filter((_, i) => !isNaN(glyph.y[i])) : []
}"""


def wait_until_drawn(page, holds, plot="bounded"):
    """Wait until `holds`, a JavaScript test of the latest time drawn, is true."""
    wait_for(page, plot, "paths")
    page.wait_for_function(f"(at) => ({holds})(Math.max(...({DRAWN})(at)))", arg=[plot, "paths"])
    return max(page.evaluate(DRAWN, [plot, "paths"]))


def linked_time(url):
    return parse_qs(urlsplit(url).query).get("time")


def press(page, name):
    button = page.get_by_role("button", name=name, exact=True).first
    expect(button).to_be_enabled()
    button.focus()
    page.keyboard.press("Enter")


def test_the_browser_plays_pauses_and_scrubs_without_the_server(visit):
    page = visit("?page=learn&time=0.5")
    wait_until_drawn(page, "(t) => t > 0.49 && t <= 0.5")
    tree = simulated("paths_bounded_0.3_7").tree
    alive = ((tree.depth[tree.parent[1:]] <= 0.5) & (tree.depth[1:] > 0.5)).sum()
    assert len(page.evaluate(DRAWN, ["bounded", "living paths"])) == alive

    press(page, "Play")
    wait_until_drawn(page, "(t) => t > 0.6")
    assert linked_time(page.url) == ["0.5"]  # The server has heard of no frame.
    press(page, "Pause")
    page.wait_for_url(lambda url: linked_time(url) != ["0.5"])
    stopped = wait_until_drawn(page, "(t) => t > 0.6", "ou")
    page.wait_for_timeout(300)
    assert abs(float(linked_time(page.url)[0]) - stopped) < 0.01
    assert wait_until_drawn(page, "(t) => true", "ou") == stopped

    page.get_by_role("slider", name="Time", exact=True).press("Home")
    wait_until_drawn(page, "(t) => t === 0")
    page.get_by_role("slider", name="H/τ").press("End")
    paths = wait_for(
        page, "bm", "paths", lambda found: np.nanmax(np.abs(np.array(found["y"], float))) > 20
    )
    assert len(paths["x"]) > 1000 and wait_until_drawn(page, "(t) => true", "bm") == 0


def test_a_link_restores_a_step_and_a_bad_value_is_left_out(visit):
    page = visit("?page=learn&step=2&spread=1&mirrors=true&start=99")
    expect(page.get_by_role("alert").filter(has_text="start")).to_be_visible()
    density = wait_for(page, "folding", "density")
    np.testing.assert_allclose(density["y"], 0.1, atol=0.002)
    assert columns(page, "folding", "images")["x"]
    page.get_by_label("Show the mirror images").press("Space")
    wait_for(page, "folding", "images", lambda found: not found["x"])
    page.wait_for_url(lambda url: "mirrors" not in url and "spread=1" in url)


def test_a_student_solves_a_mystery_by_keyboard_and_opens_it_in_the_dashboard(visit):
    page = visit("?page=learn&step=4")
    expect(page.get_by_role("button", name="Fit the models")).to_be_disabled()
    wait_for(page, "mystery history", "histogram")
    assert not columns(page, "mystery history", "paths")["x"]
    press(page, "Varying rate")
    press(page, "Fit the models")
    expect(page.get_by_text("A varying rate? Likely.")).to_be_visible()
    press(page, "Reveal")
    expect(page.get_by_text("You were right")).to_be_visible()
    wait_for(page, "mystery history", "paths")

    page.get_by_label("Seed").fill("2024")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Look first")).to_be_visible()
    wait_for(page, "mystery history", "paths", lambda found: not found["x"])
    press(page, "Open in the dashboard")
    page.wait_for_url(lambda url: "sim=mystery_2024" in url and "page=learn" not in url)
    tips = simulated("mystery_2024")
    shown = wait_for(page, "traitgram", "nodes", lambda found: len(found["y"]) == tips.tree.n_nodes)
    np.testing.assert_allclose(np.array(shown["y"])[tips.tree.tips], tips.values)


def test_a_name_stays_a_name_in_a_link_that_never_gives_the_mystery_away(visit):
    page = visit("?page=learn&step=4&guess=ou&stage=reveal")
    expect(said(page, "Look first")).to_be_visible()
    for name in ("Varying rate", "Fit the models"):
        press(page, name)
    expect(page.get_by_role("button", name="Reveal")).to_be_enabled()
    page.get_by_label("Seed").fill("Zoë Li")
    page.get_by_role("button", name="Reveal").click(force=True)
    page.wait_for_url(lambda url: url.endswith("step=4&seed=Zo%C3%AB+Li&example=anoles"))
    expect(said(page, "Look first")).to_be_visible()
    for _ in range(2):
        changes(page, "mystery tree", "tips", lambda: press(page, "Next round"))
    expect(said(page, "Round 3")).to_be_visible()


def test_leaving_the_first_step_pauses_it_and_its_slider_stops_at_the_preset(visit):
    page = visit("?page=learn")
    wait_until_drawn(page, "(t) => t === 1")
    for key, value in (("ArrowLeft", "0.25"), ("ArrowRight", "0.3"), ("ArrowRight", "0.4")):
        page.get_by_role("slider", name="H/τ").press(key)
        words = f"Time to wander, H/τ = {value}"
        expect(page.get_by_role("heading", name=words, exact=True)).to_be_visible()
    press(page, "Play")
    wait_until_drawn(page, "(t) => t > 0.02 && t < 0.9")
    for name in ("2 Forget", "Answer"):
        press(page, name)
    expect(said(page, "the curve is flat by H/τ = 1.2")).to_be_visible()
    press(page, "1 Wander")
    stopped = wait_until_drawn(page, "(t) => true")
    press(page, "Play")
    wait_until_drawn(page, f"(t) => t > {stopped} + 0.03")


def test_a_landscape_is_dragged_by_mouse_and_keyboard_and_then_fitted(visit):
    page = visit("?page=learn&step=7")
    wait_for(page, "settling", "paths")
    box = page.get_by_label("Height at 0").bounding_box()
    middle = box["x"] + box["width"] / 2
    page.mouse.move(middle, box["y"] + 0.42 * box["height"])
    page.mouse.down()
    page.mouse.move(middle, box["y"] - 20, steps=4)
    page.mouse.up()
    page.get_by_label("Height at 5").press("Home")
    page.wait_for_url(lambda url: "height3=6&height5=0" in url)
    density = true_density(simulated("shaped_1.5_5_6_5_0_0.6_7"))
    wait_for(page, "recovered", "truth", lambda found: np.allclose(found["y"], density))
    press(page, "Fit the tips")
    expect(said(page, "It finds one peak")).to_be_visible()
    expect(said(page, "Two peaks? No evidence")).to_be_visible()
    wait_for(page, "recovered", "landscape")
