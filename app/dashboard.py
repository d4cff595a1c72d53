"""The dashboard: the pages, the controls beside them, and the link that restores the view."""

import sys
from collections.abc import Callable
from typing import Any

import panel as pn
import param

from traitscope.app.learn import LearnPage, LearnSettings, simulated
from traitscope.app.models.analysis import Analysis
from traitscope.app.models.links import read_link, write_link
from traitscope.app.models.sources import EXAMPLE_SOURCES, Source, given
from traitscope.app.pages.bounds import BoundsPage
from traitscope.app.pages.download import DownloadPage
from traitscope.app.pages.explore import ExplorePage
from traitscope.app.pages.many import ManyPage
from traitscope.app.pages.page import Page
from traitscope.app.pages.sensitivity import SensitivityPage
from traitscope.app.pages.upload import UploadPage
from traitscope.app.views.address import AddressBar
from traitscope.app.views.frame import Frame, page_tabs
from traitscope.app.views.layout import button, cell, line
from traitscope.app.views.sidebar import sidebar
from traitscope.app.views.text import Text
from traitscope.app.views.updates import Arrival
from traitscope.data.dataset import Dataset
from traitscope.errors import InputError

_TITLES = {
    "explore": "Explore",
    "lambda": "λ sensitivity",
    "bounds": "Bounds",
    "data": "Your data",
    "many": "Many fits",
    "download": "Download",
    "learn": "Learn",
}


class Dashboard(pn.viewable.Viewer):
    """The whole dashboard. It shows itself in a notebook; under `panel serve`, call `servable`.

    Parameters
    ----------
    data
        The data to open with. By default, the anoles.
    se
        The rule for errors at the tips to start with, as for the fits.

    Attributes
    ----------
    multirate, bounded
        The models behind the controls. Setting them moves the controls, and `result` is the fit.
    """

    page = param.Selector(objects=list(_TITLES), doc="The page on show.")
    theme = param.Selector(objects=["default", "dark"])

    def __init__(self, data: Dataset | None = None, se: str | None = "auto", **params: Any) -> None:
        if not isinstance(data, Dataset | None):
            raise InputError("Give the dashboard data from `load`, `example` or `simulate`.")
        super().__init__(**params)
        if "IPython" in sys.modules and not pn.extension._loaded:
            pn.extension(inline=True)  # Inline, a notebook needs no internet.
        self._served = pn.state.curdoc is not None and pn.state.curdoc.session_context is not None
        # A notebook's cell makes the first picture itself; a server must not keep others waiting.
        self.analysis = Analysis(_source_of(data), background=self._served)
        self.analysis.se = se
        self.multirate, self.bounded = self.analysis.multirate, self.analysis.bounded
        self._learning = LearnSettings()
        self._pages: dict[str, Any] = {}
        self._view: Any = None

    def __panel__(self) -> Frame:
        if self._view is None:
            self._view = self._build()
        return self._view

    def close(self) -> None:
        """Cancel all work."""
        self.analysis.close()
        if "learn" in self._pages:
            self._pages["learn"].close()

    def _build(self) -> Frame:
        extras = self._follow_address() if self._served else [self._await_notebook()]
        self._sidebar = sidebar(self.analysis, self._zoom)
        self._content = cell()
        body = line(self._sidebar, self._content, gap=0, sizing_mode="stretch_both")
        body.styles |= {"min-height": "0"}
        tabs = page_tabs(_TITLES.values())
        size = {} if self._served else {"height": 800, "sizing_mode": "stretch_width"}
        view = Frame(tabs, cell(*extras, body, gap=0), **size)

        def turn(*_: Any) -> None:
            tabs.active = list(_TITLES).index(self.page)
            self._turn_page()

        def recolour(*_: Any) -> None:
            view.dark_theme = self.analysis.focus.dark = self.theme == "dark"

        tabs.param.watch(lambda event: self.param.update(page=list(_TITLES)[event.new]), "active")
        view.param.watch(
            lambda event: self.param.update(theme="dark" if event.new else "default"), "dark_theme"
        )
        self.param.watch(turn, "page")
        self.param.watch(recolour, "theme")
        recolour()
        turn()
        if self._served:
            pn.state.onload(self.analysis.begin)
            pn.state.on_session_destroyed(lambda _: self.close())
        return view

    def _await_notebook(self) -> Arrival:
        arrival = Arrival(margin=0, height=0)
        arrival.param.watch(lambda _: self.analysis.begin(), "drawn")
        return arrival

    def _follow_address(self) -> list[Any]:
        """Restore the view that the link asks for, and keep the link up to date from then on."""
        analysis, learning = self.analysis, self._learning
        own = (self, ["page", "theme"])
        lesson = (learning, [name for name in learning.param if name != "name"])
        problems = read_link(pn.state.location.search, analysis, _simulation, own, lesson)
        address = AddressBar(margin=0, height=0)

        def write(*_: Any) -> None:
            address.query = write_link(analysis, own, lesson)

        followed: list[tuple[Any, list[str]]] = [own, lesson, (analysis.focus, ["selected"])]
        followed += [(model, ["result"]) for model in (self.multirate, self.bounded)]
        for owner, names in followed:
            owner.param.watch(write, names)
        write()
        if not problems:
            return [address]
        dismiss = button("Dismiss", variant="text")
        notice = line(Text("\n".join(problems), "error"), dismiss, margin=(6, 12))
        dismiss.on_click(lambda _: notice.param.update(visible=False))
        return [address, notice]

    def _turn_page(self) -> None:
        if self.page not in self._pages:
            self._pages[self.page] = self._make_page(self.page)
        page = self._pages[self.page]
        with pn.io.hold():
            self._sidebar.visible = getattr(page, "has_sidebar", False)
            self._content.objects = [page]
        for other in self._pages.values():
            if isinstance(other, Page):
                other.active = other is page

    def _make_page(self, name: str) -> Any:
        analysis = self.analysis
        if name == "learn":
            return LearnPage(self._learning, self._open_simulation, analysis.focus.param.dark)
        if name == "data":
            return UploadPage(analysis, lambda: self.param.update(page="explore"))
        pages: dict[str, Callable[[Analysis], Page]] = {
            "explore": ExplorePage,
            "lambda": SensitivityPage,
            "bounds": BoundsPage,
            "many": ManyPage,
            "download": DownloadPage,
        }
        return pages[name](analysis)

    def _open_simulation(self, spec: str) -> None:
        source = _simulation(spec)
        self.analysis.open(source, source.traits[0], source.load(source.traits[0]))
        self.page = "explore"

    def _zoom(self, show: bool = False) -> None:
        if show:
            self.page = "explore"
        if "explore" in self._pages:
            self._pages["explore"].tree.zoom_to_selected()


def _simulation(spec: str) -> Source:
    return given(simulated(spec), "Simulation", ("sim", spec))


def _source_of(data: Dataset | None) -> Source:
    if data is None:
        return EXAMPLE_SOURCES["anoles"]
    if data.credit:
        for source in EXAMPLE_SOURCES.values():
            if source.load(source.traits[0]) is data:
                return source
    return given(data)
