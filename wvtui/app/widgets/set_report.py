"""A study of the open set, in a tab whose own view is made for one model."""

from functools import partial
from typing import Any

from textual.content import Content
from textual.message import Message

from wvtui.app.background import Task
from wvtui.app.base import BaseApp
from wvtui.app.text import advice, message
from wvtui.app.widgets.report import ReportView
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.studies import study_named
from wvtui.engine.studies.report import Report


class SetReport(ReportView):
    app: BaseApp

    class Failed(Message):
        pass

    class Answered(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self._working = Task(self)

    def ask(self, name: str, **values: Any) -> None:
        study, models = study_named(name), self.app.models.set
        try:
            options = study.options(**values)
        except WvtuiError as error:
            self.explain(message(error))
            return
        command = self.app.models.command(name, **options.values())
        if not self.result:  # an earlier answer stays until the next is there
            self.explain(advice("Asking each model of the set. `ctrl+x` cancels."))
        self._working.start(
            lambda progress: study.answer(models, options, progress),
            partial(self._answer, command),
            self._fail,
            label=study.question.rstrip("?"),
        )

    def _answer(self, command: str, report: Report) -> None:
        self.show(report, command)
        self.post_message(self.Answered())

    def _fail(self, error: WvtuiError) -> None:
        self.explain(message(error))
        self.post_message(self.Failed())

    def explain(self, hint: Content) -> None:
        self._working.cancel()
        super().explain(hint)
