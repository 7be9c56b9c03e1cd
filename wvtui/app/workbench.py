"""The app. It composes the header, the tabs and the footer; the panes do the work."""

import asyncio
import signal
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.filter import LineFilter
from textual.widgets import Footer

from wvtui.app import keys
from wvtui.app.background import activities, let_tasks_unwind
from wvtui.app.base import BaseApp
from wvtui.app.dialogs.dialog import ask, choose
from wvtui.app.glyphs import AlwaysStyled, AsciiDrawing
from wvtui.app.messages import reworded
from wvtui.app.open_model import OpenModel
from wvtui.app.panes import TAB_KEYS
from wvtui.app.panes.pane import Pane, pane_class
from wvtui.app.preferences import recall, remember
from wvtui.app.run_list import RunList
from wvtui.app.terminal import RemoteDriver
from wvtui.app.widgets.status import ActivityBar, Header
from wvtui.app.widgets.tab_strip import TabStrip
from wvtui.engine.common.display import visible
from wvtui.engine.storage.home import BUNDLED_MODEL

_TICK_SECONDS = 0.5


class Workbench(BaseApp):
    TITLE = "wvtui"
    CSS_PATH = "workbench.tcss"
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False  # Textual's matches titles only
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.EVERYWHERE,
        *(Binding(key, f"tab('{tab}')", show=False) for key, tab in TAB_KEYS.items()),
        *(Binding(f"f{key}", f"tab('{tab}')", show=False) for key, tab in TAB_KEYS.items()),
    ]

    def __init__(
        self,
        model: str | None = None,
        *,
        corpus: Sequence[str] = (),
        watch: str | None = None,
        ascii_only: bool = False,
    ) -> None:
        self._drawing = AsciiDrawing(enabled=ascii_only)
        super().__init__(driver_class=RemoteDriver)
        self._styling = AlwaysStyled(enabled=self.no_color)
        self.animation_level = "none"
        self.models, self.run_list = OpenModel(self), RunList(self)
        self._asked = (model, list(corpus), watch)
        self._recalled = recall()
        if str(self._recalled.get("theme")) in self.available_themes:
            self.theme = self._recalled["theme"]

    def compose(self) -> ComposeResult:
        yield Header()
        yield TabStrip({tab: f"{key} {tab.title()}" for key, tab in TAB_KEYS.items()}, id="tabs")
        yield Container(id="panes")
        yield ActivityBar()
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._home = self.screen
        self.call_after_refresh(self._begin)  # the frame shows while a pane and a model load

    def _begin(self) -> None:
        model = self._asked[0]
        self.models.open(
            model or str(self._recalled.get("model", BUNDLED_MODEL)), quietly=not model
        )
        self.run_list.polled.subscribe(self, self._show_first_tab)
        self.run_list.poll()
        self.set_interval(_TICK_SECONDS, self._tick)

    async def _show_first_tab(self, _: None) -> None:
        self.run_list.polled.unsubscribe(self)
        model, corpus, watch = self._asked
        if self.pane:
            return
        if corpus:
            await self.go("corpus", "read", corpus)
        elif watch:
            await self.go("train", "select", watch)
        elif self.run_list.alive and not model:
            await self.go("train")
        else:
            await self.go("search")
            if not (model or self._recalled or self.screen.is_modal):
                self.action_welcome()
                remember(welcomed=True)

    def _tick(self) -> None:
        """The one clock of all that is live, which keeps redraws few."""
        if self.is_running:  # on quitting, the screen loses its widgets before the clock stops
            self.run_list.poll()
            self.models.follow_run()
            self._home.query_one(ActivityBar).look()

    async def go(self, tab: str, action: str = "", *arguments: Any) -> None:
        panes = self._home.query_one("#panes")
        pane = next(iter(panes.query(f"#{tab}").results(Pane)), None) or pane_class(tab)(id=tab)
        before, self.pane = self.pane, pane
        with self.batch_update():
            if not pane.is_attached:
                await panes.mount(pane)
            if before:
                before.display = False
            self._home.query_one("#tabs", TabStrip).active = tab
            pane.enter()
        if action:
            pane.act(action, *arguments)

    async def on_tab_strip_chosen(self, event: TabStrip.Chosen) -> None:
        await self.go(event.tab)

    async def action_tab(self, tab: str) -> None:
        await self.go(tab)

    def on_paste(self) -> None:
        """A box that takes a paste keeps it from reaching the app."""
        self.notify("Nothing was pasted, since no text box has the focus.", severity="warning")

    def action_models(self) -> None:
        from wvtui.app.dialogs.models import ModelSwitcher

        self.push_screen(ModelSwitcher())

    def action_palette(self) -> None:
        from wvtui.app.actions import all_actions
        from wvtui.app.dialogs.palette import Palette

        hint = "type a word, such as export, figure, bias or csv"
        palette = Palette("Find an action", all_actions(self), hint)
        ask(self, palette, lambda action: self.call_later(action.run))

    def action_change_theme(self) -> None:
        choose(self, "Theme", sorted(self.available_themes), partial(setattr, self, "theme"))

    def action_welcome(self) -> None:
        from wvtui.app.dialogs.welcome import Welcome

        self.push_screen(Welcome())

    def action_help(self) -> None:
        from wvtui.app.dialogs.help import Help

        self.push_screen(Help(str(self.pane and self.pane.id)))

    def action_floor(self) -> None:
        self.models.toggle_floor()
        said = (
            "Rare words are left out again."
            if self.models.has_floor
            else "Rare words can be answers now."
        )
        if (model := self.models.current) and model.counts is None:
            said += f" That makes no difference to {model.name}, which has no counts."
        self.notify(said)

    def action_cancel(self) -> None:
        if activities:
            activities[-1].cancel()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "palette":
            return not self.screen.is_modal
        return action != "cancel" or bool(activities)

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = (self._styling, *super().get_line_filters(), self._drawing)
        return [one for one in filters if one.enabled]

    def notify(self, message: str, **options: Any) -> None:
        """Messages quote words and file names, so none is read as markup."""
        options["markup"] = False
        options.setdefault("timeout", 4 + len(message) / 20)
        super().notify(visible(reworded(message)), **options)

    def watch_theme(self, before: str, theme: str) -> None:
        if self.is_running and theme != before:
            remember(theme=theme)


_UNWIND_SECONDS = 1.2


def launch(app: Workbench) -> None:
    async def run() -> None:
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, app.exit)
        await app.run_async()

    asyncio.run(run())
    let_tasks_unwind(_UNWIND_SECONDS)
    if app.return_code:
        sys.exit(app.return_code)
