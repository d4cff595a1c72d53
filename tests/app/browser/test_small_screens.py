"""Phones and tablets."""

import pytest
from browsing import press, said, turn_to, wait_for
from playwright.sync_api import expect

from traitscope.app.learn.lesson import STEPS

# The controls and plots on show that stick out sideways, or have been squeezed to nothing.
MISFITS = """(frame) => [...frame.querySelectorAll("button, select, input, .plot, h2, h3, p")]
  .filter((part) => part.checkVisibility({ visibilityProperty: true }) && part.type !== "file")
  .filter((part) => {
    const box = part.getBoundingClientRect()
    const least = part.type === "range" ? 100 : part.matches(".plot") ? 200 : 1
    const length = part.closest(".handles") ? box.height : box.width
    return box.left < 0 || box.right > innerWidth || (box.height && length < least)
  })
  .map((part) => part.outerHTML.slice(0, 120))"""
PAGES = {
    "λ sensitivity": ("evidence", "curve"),
    "Why rates differ": ("rate through time", "tree"),
    "Bounds": ("grid", "curve"),
    "Explore": ("density", "density"),
}
LESSON = [("ou", "paths"), ("folding", "density"), ("recovery", "points")]
LESSON += [("mystery tree", "tips"), ("false rates", "branches"), ("false rates", "branches")]
LESSON += [("settling", "paths")]


@pytest.mark.parametrize("width", [390, 768])
def test_every_page_and_step_fits(visit, width):
    page = visit("?example=mammals", width, 800, has_touch=True, is_mobile=True)
    frame = page.locator(".frame")
    for name in (*PAGES, "Your data", "Many fits", "Download"):
        turn_to(page, name)
        expect(page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")
        if name in PAGES:
            wait_for(page, *PAGES[name])
        assert frame.evaluate(MISFITS) == []
    expect(page.get_by_label("Smoothing λ")).to_be_visible()
    press(page, "Controls")
    expect(page.get_by_label("Smoothing λ")).to_be_hidden()

    turn_to(page, "Learn")
    for (number, step), plot in zip(STEPS.items(), LESSON, strict=True):
        press(page, f"{number} {step.title}")
        expect(said(page, step.question)).to_be_visible()
        wait_for(page, *plot)
        assert frame.evaluate(MISFITS) == []
    for name in ("4 Mystery", "Varying rate", "Fit the models", "Reveal"):
        page.get_by_role("button", name=name, exact=True).tap()
    expect(said(page, "You were right")).to_be_visible()
