"""The form for a new run or set, with what its settings come to on this corpus and machine."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count, product
from pathlib import Path
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget

from wvtui.app.background import Task
from wvtui.app.dialogs.dialog import FilePicker, ask
from wvtui.app.dialogs.forms import ColumnPicker, FormDialog
from wvtui.app.open_corpus import Corpus, join_paths, read_corpus, split_paths
from wvtui.app.panes.train.design import preview_lines, runs_outline
from wvtui.app.panes.train.fields import MORE, NameBox, RunFields
from wvtui.app.text import Parts, advice, joined, lines, literal, message, warnings
from wvtui.app.widgets.form import Field
from wvtui.engine.common.display import size
from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.documents import Documents
from wvtui.engine.corpus.files import samples
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.corpus.table_preview import TablePreview, preview_table
from wvtui.engine.corpus.text_options import FILE_SETTINGS, TextOptions
from wvtui.engine.corpus.views import renumbered
from wvtui.engine.evaluation.benchmarks import benchmark_names
from wvtui.engine.runs import control, creating
from wvtui.engine.runs.own_benchmarks import OwnBenchmarks, load_own, run_of
from wvtui.engine.runs.queue import enqueue
from wvtui.engine.runs.run import Run, first_free_name
from wvtui.engine.runs.set_creating import create_set, create_sweep, planned
from wvtui.engine.training.design import Design
from wvtui.engine.training.fine_tuning import BINDING, WarmStart, base_settings, settings_after
from wvtui.engine.training.grid import Axes, Point, grid, parse_axes
from wvtui.engine.training.groups import FEW_TOKENS, GroupPreview, preview_groups
from wvtui.engine.training.planning import Plan
from wvtui.engine.training.presets import PRESET, preset_of, with_preset
from wvtui.engine.training.settings import Settings
from wvtui.engine.vectors.model import Model

_BETWEEN_AXES = re.compile(r"[\s;]+(?=[\w-]+\s*=)")
_TYPING_SECONDS = 0.4
_COLUMNS = ("text_field", "id_field")
_GO_ON = "`enter` starts another with them, and `esc` goes to the runs."
_SMALL_CORPUS = (
    f"Under {FEW_TOKENS:,} tokens give unreliable vectors. For a small corpus, fine-tune a "
    "larger model (Fine-tune, under ctrl+p), or use one as it is in Studies."
)


class NewRun(FormDialog[str]):
    """Answers with the name of the run or the set that it has started."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+o", "browse"),
        Binding("up,shift+tab", "move(-1)", priority=True),
        Binding("down,tab", "move(1)", priority=True),
    ]

    _base: Model | None = None

    def __init__(
        self,
        paths: Sequence[str],
        values: Mapping[str, Any],
        read: Corpus | None,
        heading: str = "New run",
        like: Run | None = None,
        design: Design | None = None,
        vary: Sequence[str] = (),
    ) -> None:
        """The benchmarks of the run `like` are offered, even if their files have gone."""
        super().__init__(heading, "train", [], {})
        self._keys = f"{self._keys}   `ctrl+o` browse"
        self._preset, self._design = preset_of(values.get("algorithm", "")), design or Design()
        self._fields = RunFields(
            {
                **values,
                **self._design.values(),
                "corpus": join_paths(paths),
                PRESET.name: self._preset,
                "vary": " ".join(vary),
                "benchmarks": shlex.join(_benchmarks_of(like)),
            }
        )
        self._is_sweep, self._like = False, like
        self._loaded: tuple[list[str], OwnBenchmarks] = ([], {})
        """The benchmarks that were last read without a fault, and what they were called."""
        self._read = read
        self._table: tuple[object, TablePreview | None] = (None, None)
        """Which files were last looked at and how, and their first rows if they are a table."""
        self._offered_for: list[str] = []
        self._own = (list(paths), {name: values.get(name) for name in FILE_SETTINGS})
        self._points: list[Point] = []
        self._is_submitted_again = False
        self._started: str | None = None
        self._estimating, self._starting = Task(self), Task(self)

    def body(self) -> Iterable[Widget]:
        yield self._fields
        yield self._help
        yield self.verdict

    def help_of(self, field: Field) -> str:
        return field.control.help if isinstance(field.control, NameBox) else field.help

    def on_mount(self) -> None:
        self._settling = self.set_interval(_TYPING_SECONDS, self._estimate, pause=True)
        self._check()
        self._estimate()

    def on_form_changed(self) -> None:
        self._check()

    def action_move(self, step: int) -> None:
        self._fields.move(step)

    def action_close(self) -> None:
        self.answer(self._started)

    def action_browse(self) -> None:
        fields = self._fields
        if fields["benchmarks"].has_focus_within:
            offers = dict.fromkeys(benchmark_names(), "at hand")
            ask(self.app, FilePicker("Benchmark", folders=True, offers=offers), self._add_benchmark)
        elif any(fields[name].has_focus_within for name in _COLUMNS):
            self._estimating.cancel()
            looking = partial(_table_of, self._paths(), self._text_options())
            self._estimating.start(looking, self._show_rows, self.refuse, hold_keys=True)
        else:
            offers = dict.fromkeys(samples(), "sample")
            ask(self.app, FilePicker("Corpus", folders=True, offers=offers), fields["corpus"].put)

    def _show_rows(self, table: TablePreview | None) -> None:
        def take(options: TextOptions) -> None:
            chosen = {name: getattr(options, name) for name in _COLUMNS}
            is_same_corpus = self._own[0] == self._paths()
            others = self._own[1] if is_same_corpus else dict.fromkeys(FILE_SETTINGS)
            self._own = (self._paths(), others | chosen)
            for name, value in chosen.items():
                self._fields.suggest(name, value, insist=True)
            self._check()

        if table:
            ask(self.app, ColumnPicker(table, self._text_options()), take)
        else:
            self.verdict.show(advice("This corpus has no columns to choose from."))

    def _add_benchmark(self, reference: str) -> None:
        self._fields["benchmarks"].put(shlex.join([*self._references(), reference]))

    def refuse(self, error: WvtuiError) -> None:
        hidden = [one.label for one in self._fields.folded if one.option.flag in str(error).split()]
        hint = f"Set `more-settings` to yes to see {hidden[0]}." if hidden else ""
        self._tell(joined([message(error), advice(hint)], " "))

    def _tell(self, verdict: Content) -> None:
        self.verdict.show(verdict)
        if self.focused:  # a long verdict takes lines from the fields
            self.call_after_refresh(self.focused.scroll_visible, animate=False)

    def action_submit(self) -> None:
        self._is_submitted_again = self._starting.is_busy
        if self._starting.is_busy or not (points := self._check()):
            return
        self._settling.pause()
        paths, known, shown = self._paths(), self._read, self._fields.entries()
        if not paths:
            self.verdict.show(message("Name a corpus first: a file, a folder or a sample."))
            return
        name = self._fields["name"].value or self._free_name(points)
        design, is_sweep = self._design, self._is_sweep
        benchmarks = partial(load_own, self._references(), self._like)

        def start(progress: Progress) -> str:
            table = _table_of(paths, _text_options(points[0].settings), progress)
            runs = _with_columns(points, table)
            settings = runs[0].settings
            if is_sweep:
                create_sweep(name, paths, runs, progress, benchmarks(), design=design)
            elif design.is_set:
                create_set(name, paths, settings, design, progress, benchmarks(), base=self._base)
            else:
                # What cannot work is refused here, and leaves no run behind.
                if known and _is_read(known, paths, settings):
                    self._plan(known, runs[0])
                control.launch(creating.create_run(name, paths, settings, self._base, benchmarks()))
                return name
            enqueue(name)
            return name

        def failed(error: WvtuiError) -> None:
            if self._is_submitted_again:  # perhaps mended, while this attempt was on its way
                self.action_submit()
            else:
                self.refuse(error)

        def started(name: str) -> None:
            if self._fields.entries() == shown and self.is_active:
                self.answer(name)
                return
            self._started = name
            self._check()
            self._settling.pause()
            self._tell(
                lines(literal(f"{name} has started, without your later changes."), advice(_GO_ON))
            )

        self.verdict.show(advice("Checking the corpus and the settings…"))
        self._starting.start(start, started, failed, hold_keys=True)

    def _values(self) -> dict[str, Any]:
        return self._fields.settings()

    def _text_options(self) -> TextOptions:
        return _text_options(self._points[0].settings) if self._points else TextOptions()

    def _plan(self, read: Corpus, point: Point) -> Plan:
        return planned(read.stream, point)

    def _free_name(self, points: Sequence[Point]) -> str:
        kind = "sweep" if self._is_sweep else points[0].settings.algorithm
        kind = f"by-{self._design.by}" if self._design.by else kind
        return _free_name(next(iter(self._paths()), ""), kind)

    def _paths(self) -> list[str]:
        return split_paths(self._fields["corpus"].value)

    def _references(self) -> list[str]:
        return split_paths(self._fields["benchmarks"].value)

    def _follow_corpus(self) -> None:
        """A column, a filter or an encoding goes with its corpus, and comes back with it."""
        paths, values = self._own
        has_own = set(paths) <= set(self._paths())
        for name, value in values.items():
            self._fields.suggest(name, value if has_own else None)

    def _follow_preset(self) -> None:
        """A preset fills in its settings, and shows for as long as its algorithm is chosen."""
        fields = self._fields
        if (chosen := fields[PRESET.name].value) != self._preset:
            for name, value in with_preset({PRESET.name: chosen or self._preset}).items():
                suggested = value if chosen and value else fields[name].option.default
                fields.suggest(name, suggested, insist=name == "algorithm")
        self._preset = preset_of(fields["algorithm"].value)
        fields[PRESET.name].put(self._preset)

    def _check(self) -> list[Point]:
        """Show only the settings that matter, and say what is wrong with those."""
        self._settling.pause()
        self._estimating.cancel()
        self._points = []
        self._follow_corpus()
        self._follow_preset()
        if self._offered_for != self._paths():  # the column of another corpus must not show
            self._fields.offer_columns(None, is_known=False)
            self._fields.offer_groups(None)
        self.set_class(self._fields[MORE.name].value, "-more")
        try:
            axes: Axes = {}
            try:
                axes = parse_axes(filter(None, _BETWEEN_AXES.split(self._fields["vary"].value)))
            finally:
                self._fields.leave_out(self._unused(axes))
            self._design = self._typed_design(axes)
            self._points = grid(self._values(), axes, self._design.repeats)
            self._is_sweep = bool(axes) and len(self._points) > 1
        except WvtuiError as error:
            self.refuse(error)
            return []
        self._fields["name"].offer(self._free_name(self._points) if self._paths() else None)
        self._settling.reset()
        return self._points

    def _typed_design(self, axes: Axes) -> Design:
        design = Design.from_values({o.name: self._fields[o.name].value for o in Design.declared()})
        design.check()
        if design.by and axes:
            raise UsageError("Groups are trained with one recipe. Leave by or vary empty.")
        return design

    def _unused(self, axes: Axes) -> set[str]:
        """The settings that are varied, or that the chosen algorithms do without."""
        methods = product(
            *(axes.get(n, [self._fields[n].value]) for n in ("algorithm", "objective"))
        )
        chosen = [Settings(algorithm=name, objective=objective) for name, objective in methods]
        names = (option.name for option in Settings.declared())
        return {*axes, *(name for name in names if not any(one.applies(name) for one in chosen))}

    def _estimate(self) -> None:
        """Whatever arrives from here on changes only hints: no value, and no field's place."""
        self._settling.pause()
        if not self._points or self._starting.is_busy:
            return
        paths, options = self._paths(), self._text_options()
        files = (paths, options.encoding, options.reader, options.metadata)
        table = self._table[1] if self._table[0] == files else None
        points = _with_columns(self._points, table)
        read = self._read if _is_read(self._read, paths, points[0].settings) else None
        self._offered_for = paths
        self._fields.offer_columns(table, is_known=self._table[0] == files)
        self._fields.offer_groups(Documents(read.stream).fields if read else None)
        self.explain_field()
        if (references := self._references()) != self._loaded[0]:
            self._estimating.start(
                lambda _: (references, load_own(references, self._like)),
                self._take_benchmarks,
                self.refuse,
            )
        elif not paths:
            sample = "` or `".join(sorted(samples(), reverse=True))
            self.verdict.show(advice(f"Type a path, or try `{sample}`. `ctrl+o` browses."))
        elif self._table[0] != files:
            looking = partial(_table_of, paths, options)
            self._estimating.start(looking, partial(self._take_table, files), self.refuse)
        elif read:
            # Replicates differ only by their seeds, so the first of each has the plan of all.
            first = points[: len(points) // self._design.repeats]
            alike = [point for point in first if _is_read(read, paths, point.settings)]
            work = partial(self._foresee, read, alike, self._design)
            self._estimating.start(work, lambda found: self._show(*found), self.refuse)
        else:
            self.verdict.show(advice("Reading the corpus for an estimate. `enter` need not wait."))
            reading = partial(read_corpus, paths, _text_options(points[0].settings))
            self._estimating.start(reading, self._take, self.refuse)

    def _foresee(
        self, read: Corpus, points: list[Point], design: Design, _: Progress
    ) -> tuple[list[Plan], GroupPreview]:
        preview = preview_groups(read.stream, design) if design.is_set else GroupPreview([], [])
        if groups := preview.groups:  # all get the settings that suit their mean size
            tokens = sum(group.tokens for group in groups) // len(groups)
            points = [replace(one, settings=one.settings.resolved(tokens)) for one in points]
        return [self._plan(read, point) for point in points], preview

    def _take_benchmarks(self, loaded: tuple[list[str], OwnBenchmarks]) -> None:
        self._loaded = loaded
        self._estimate()

    def _take_table(self, files: object, table: TablePreview | None) -> None:
        self._table = (files, table)
        self._estimate()

    def _take(self, corpus: Corpus | TablePreview) -> None:
        if isinstance(corpus, TablePreview):  # the file has become one in the meantime
            self._take_table(self._table[0], corpus)
        else:
            self._read = corpus
            self._estimate()

    def _show(self, plans: list[Plan], preview: GroupPreview) -> None:
        assert self._read
        for option in Settings.declared():
            if option.default is None and option.name not in _COLUMNS:
                name = option.name
                chosen = {getattr(p.settings, name) for p in plans if p.settings.applies(name)}
                self._fields[name].offer(chosen.pop() if len(chosen) == 1 else None)
        largest, groups = max(plans, key=lambda plan: plan.memory), len(preview.groups)
        runs = len(self._points) * max(groups, 1)
        items = sum(map(len, self._loaded[1].values()))
        shape = f"{largest.words:,} words × {largest.settings.dim} dimensions"
        figures: Parts = [
            f"{self._read.stream.tokens:,} tokens",
            f"up to {shape}" if runs > 1 else shape,
            literal(f"{size(largest.memory)} of memory", "bold"),
            f"scored on {items:,} items" if items else None,
        ]
        heading: Parts = [
            runs_outline(runs, groups, self._design) if runs > 1 else None,
            advice("for intervals, raise `repeats`") if groups and runs == groups else None,
        ]
        listed = preview_lines(preview, self.verdict.size.width, has_room=self.has_class("-tall"))
        is_small = self._read.stream.tokens < FEW_TOKENS and not groups and not self._base
        small = warnings([_SMALL_CORPUS]) if is_small else None
        self._tell(lines(joined(figures), joined(heading), listed, small))


class FineTuning(NewRun):
    """The same form for a run that starts from a model's vectors, and with its settings."""

    _base: Model

    def __init__(self, base: Model, read: Corpus | None) -> None:
        self._base = base
        self._joined: dict[tuple[str, int], Stream] = {}
        """The text in both vocabularies, which takes seconds for a large model."""
        own = {name: getattr(read.options, name) for name in FILE_SETTINGS} if read else {}
        values = base_settings(base) | own
        paths = read.paths if read else []
        super().__init__(paths, values, read, f"Fine-tune {base.name}", run_of(base))

    def _unused(self, axes: Axes) -> set[str]:
        decided = {PRESET.name, "keep_case", "phrase_threshold"}  # by the model
        return {
            *super()._unused(axes),
            *base_settings(self._base).keys() & BINDING,
            *decided,
            "vary",
        }

    def _values(self) -> dict[str, Any]:
        typed = {
            name: value for name, value in super()._values().items() if value not in ("", None)
        }
        return settings_after(self._base, typed).values()

    def _plan(self, read: Corpus, point: Point) -> Plan:
        if (key := (read.stream.key, point.settings.min_count)) not in self._joined:
            words = WarmStart.of(self._base, read.stream, point.settings.min_count).words
            self._joined[key] = renumbered(read.stream, words)
        return planned(self._joined[key], point)

    def _free_name(self, points: Sequence[Point]) -> str:
        return _free_name(self._base.name, "tuned")


def _text_options(settings: Settings) -> TextOptions:
    return TextOptions.from_values(settings.values())


def _is_read(read: Corpus | None, paths: list[str], settings: Settings) -> bool:
    return read is not None and (read.paths, read.options) == (paths, _text_options(settings))


def _table_of(paths: list[str], options: TextOptions, _: Progress) -> TablePreview | None:
    try:
        unnamed = replace(options, text_field=None, id_field=None)
        return preview_table(paths, unnamed) if paths else None
    except WvtuiError:
        if options.text_field:  # its name may settle the separator, and reading will tell
            return None
        raise


def _with_columns(points: list[Point], table: TablePreview | None) -> list[Point]:
    """An empty text-field stands for the column with the most text."""
    if not table or points[0].settings.text_field:
        return points
    return [replace(p, settings=replace(p.settings, text_field=table.text_field)) for p in points]


def _benchmarks_of(run: Run | None) -> list[str]:
    with suppress(WvtuiError, OSError):  # damaged, or removed just now
        return run.recipe().benchmarks if run else []
    return []


def _free_name(source: str, kind: str) -> str:
    text = Path(source).name.split(".")[0]
    stem = re.sub(r"[^\w-]+", "-", f"{text[:40]}-{kind[:16]}").strip("-")
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return first_free_name(names)
