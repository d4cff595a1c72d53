"""The dashboard: the pages, the controls beside them, and the link that restores the view."""

from base64 import b64encode
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

import panel as pn
import param

from traitscope.app import compat
from traitscope.app.learn import LearnSettings, learn_page, lesson_keys, simulated
from traitscope.app.models.capacity import CAPACITY
from traitscope.app.models.links import plain_keys, private, read_link, write_link
from traitscope.app.models.live import on_screen
from traitscope.app.models.printing import PRINTING, Printing
from traitscope.app.models.sources import EXAMPLE_SOURCES, Source, given
from traitscope.app.models.visit import Visit
from traitscope.app.pages.bounds import BoundsPage
from traitscope.app.pages.download import DownloadPage
from traitscope.app.pages.explore import explore_page
from traitscope.app.pages.many import ManyPage
from traitscope.app.pages.sensitivity import SensitivityPage
from traitscope.app.pages.upload import upload_page
from traitscope.app.pages.why import WhyPage
from traitscope.app.views.controls.data import DataControl
from traitscope.app.views.controls.sidebar import sidebar
from traitscope.app.views.widgets.elements import Element, Image, Lazy, alert, line, text
from traitscope.app.views.widgets.frame import Frame
from traitscope.app.views.widgets.inputs import Button, Choice
from traitscope.app.views.widgets.sheet import BROWSER, Sheet
from traitscope.data.dataset import Dataset
from traitscope.errors import InputError

_PAGES = {
    "Explore": "explore",
    "λ sensitivity": "lambda",
    "Why rates differ": "why",
    "Bounds": "bounds",
    "Your data": "data",
    "Many fits": "many",
    "Download": "download",
    "Learn": "learn",
}
_WITHOUT_CONTROLS = ("data", "learn")
_LOGO = f"data:image/svg+xml;base64,{b64encode((BROWSER / 'logo.svg').read_bytes()).decode()}"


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

    page = param.Selector(objects=list(_PAGES.values()), doc="The page on show.")
    theme = param.Selector(objects=["default", "dark"])
    folded = param.Boolean(doc="Whether the controls are out of the way.")

    def __init__(self, data: Dataset | None = None, se: str | None = "auto", **params: Any) -> None:
        if not isinstance(data, Dataset | None):
            raise InputError("Give the dashboard data from `load`, `example` or `simulate`.")
        super().__init__(**params)
        compat.prepare_notebook()
        self._served = pn.state.curdoc is not None and pn.state.curdoc.session_context is not None
        # A notebook's cell makes the first fits itself; a server must not keep others waiting.
        self._visit = visit = Visit(_source_of(data), se, self._served, _simulation)
        self.analysis = visit.analysis
        self.multirate, self.bounded = self.analysis.multirate, self.analysis.bounded
        self._lesson, self._printing = LearnSettings(), Printing()
        self.keys = [
            *plain_keys(self, "page", "theme"),
            *private(plain_keys(self, "folded")),
            *private(plain_keys(self._printing, *PRINTING, prefix="print_")),
            *lesson_keys(self._lesson),
            *visit.keys,
        ]
        self._opened, self._problems, self._addresses = False, "", ("", "")
        self._sheets: list[Sheet] = []
        self._recolour()

    def __panel__(self) -> Sheet:
        if not self._served:
            self._sheets.append(Sheet(self._frame(), height=800))
        elif not self._sheets:
            compat.prepare_page(pn.state.curdoc, _LOGO)
            self._sheets.append(Sheet(self._admitted(), sizing_mode="stretch_both"))
            pn.state.on_session_destroyed(lambda _: self.close())
        return self._sheets[-1]

    def close(self) -> None:
        """Cancel all work, and let go of its memory."""
        for sheet in self._sheets:
            sheet.close()
        self.analysis.close()
        CAPACITY.release(self)

    def _admitted(self) -> Element:
        try:
            CAPACITY.admit(self)
        except InputError as error:
            return text(str(error), "starting", role="alert")
        return self._frame()

    def _frame(self) -> Frame:
        visit, analysis = self._visit, self.analysis
        dismiss = Button("Dismiss", lambda: setattr(self, "_problems", ""), css="quiet")
        problems = line(
            alert(lambda: self._problems),
            dismiss,
            css="link-problems",
            visible=lambda: bool(self._problems),
        )
        # Built at once, since it takes in the files that the tab has kept.
        own = upload_page(analysis, visit.upload, self._explore_upload, keep=self._served)
        builders: dict[str, Callable[[], Any]] = {
            "explore": partial(explore_page, analysis),
            "lambda": partial(SensitivityPage, analysis),
            "why": partial(WhyPage, analysis, visit.upload),
            "bounds": partial(BoundsPage, analysis),
            "data": lambda: own,
            "many": partial(ManyPage, analysis, visit.batch),
            "download": partial(DownloadPage, analysis, self._printing),
            "learn": partial(learn_page, self._lesson, analysis, self._open_simulation),
        }
        pages = [
            Lazy(
                build,
                css="page" + " whole-width" * (name in _WITHOUT_CONTROLS),
                visible=partial(self._shows, name),
                role="tabpanel",
            )
            for name, build in builders.items()
        ]
        return Frame(
            self._header(),
            problems,
            Element(self._sidebar(), *pages, css="body"),
            events={"open": self._open, "back": self._go_back, "leave": self.close},
            subjects=[self, self._lesson, analysis, analysis.focus, *analysis.lives],
            served=self._served,
            opened=lambda: self._opened,
            dark=lambda: self.theme == "dark",
            busy=self._busy,
            address=self._address,
            stop=lambda: f"{self.page} {self._lesson.step}",
        )

    def _shows(self, page: str) -> bool:
        return bool(page == self.page if self._opened else page == "data")

    def _header(self) -> Element:
        def flip_theme() -> None:
            self.theme = "default" if self.theme == "dark" else "dark"

        return line(
            Image(address=_LOGO, name=""),
            Element(text="traitscope", tag="h1"),
            Choice("Pages", self.param.page, _PAGES, tabs=True),
            Button(
                "Controls",
                lambda: self.param.update(folded=not self.folded),
                pressed=lambda: not self.folded,
                visible=lambda: self.page not in _WITHOUT_CONTROLS,
            ),
            Button(lambda: "Light" if self.theme == "dark" else "Dark", flip_theme),
            tag="header",
        )

    def _sidebar(self) -> Element:
        def build() -> Element:
            data = DataControl(self.analysis, self._visit.upload, self._visit.first)
            return sidebar(self.analysis, data, lambda: self.param.update(page="explore"))

        return Element(
            Lazy(build, css="sections", visible=lambda: self._opened and not self.folded),
            css=lambda: "sidebar" + " away" * (self.page in _WITHOUT_CONTROLS),
            tag="aside",
        )

    def _busy(self) -> str:
        models = self.multirate, self.bounded
        return str([id(model.result) for model in models]) if any(m.busy for m in models) else ""

    def _address(self) -> tuple[str, str]:
        """The link, and all that the tab keeps. A setting that gives no fit is in neither."""
        if not (self.multirate.error or self.bounded.error):
            self._addresses = write_link(self.keys), write_link(self.keys, whole=True)
        return self._addresses

    def _open(self, query: str, kept: str) -> Awaitable | None:
        """Restore the view that the tab asks for, once its files have been read again."""

        async def restore() -> bool:
            with on_screen():
                self._problems = "\n".join(read_link(query, self.keys))
                self._visit.follow_upload()
                self.analysis.begin()
            self._opened = True
            return True

        if self._opened:
            return None
        self._visit.restore_choices(kept)
        return restore()

    def _go_back(self, query: str) -> None:
        """Back returns to a page or a step. It undoes no setting, so nothing is lost by it."""
        entries = {"page": "explore", "step": "1"} | dict(parse_qsl(query.removeprefix("?")))
        keys = [key for key in self.keys if key.name in ("page", "step")]
        read_link("&".join(f"{key.name}={entries[key.name]}" for key in keys), keys)

    @param.depends("theme", watch=True)
    def _recolour(self) -> None:
        self.analysis.focus.dark = self.theme == "dark"

    def _explore_upload(self) -> None:
        self._visit.open_upload()
        self.page = "explore"

    def _open_simulation(self, spec: str) -> None:
        source = _simulation(spec)
        self.analysis.open(source, source.traits[0], source.load(source.traits[0]))
        self.page = "explore"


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
