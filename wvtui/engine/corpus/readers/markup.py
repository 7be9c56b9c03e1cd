"""HTML and TEI: the text of the body, with a line for each paragraph."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html.entities import html5
from typing import Any

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.readers.base import Document, ReadingLog
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.io.decoding import Text

_PROLOGUE = r"(?:\s*+<(?:\?[^>]*|!--(?s:.*?)--|!DOCTYPE [^>\[]*(?:\[[^\]]*\])?\s*)>)*+\s*+"
_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>")
_FRAGMENT = re.compile(rf"{_PROLOGUE}<(?:meta|div|h1|article|section|p)[\s>]", re.IGNORECASE)
_PROLOGUE_LINES = 20
_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(\w+;)")


@dataclass(frozen=True)
class Markup:
    beginning: re.Pattern[str]
    is_xml: bool
    body: str | None
    """The element outside of which there is no text."""
    skipped: frozenset[str]
    blocks: frozenset[str]
    """Elements that begin and end a line."""
    spaced: frozenset[str]
    """Elements that begin and end a word."""

    def recognises(self, text: Text) -> bool:
        if self.beginning.match(text.beginning):
            return True
        if self.is_xml or "<" not in text.beginning[:200]:
            return False
        if text.source.suffix in (".html", ".htm", ".xhtml"):
            return True
        # Scraped reviews, one on each line, may also begin with a tag.
        lines = text.first_lines(100) if _FRAGMENT.match(text.beginning) else []
        return 2 * sum(line.lstrip().startswith("<") for line in lines) > len(lines)

    def read(self, text: Text, options: TextOptions, log: ReadingLog) -> Iterator[Document]:
        yield Document(self._pieces(text, "\n\n" if options.unit == "paragraph" else "\n"))

    def _pieces(self, text: Text, line_end: str) -> Iterator[str]:
        from lxml import etree  # compiled, and other text needs none of it

        collector: Any = _Collector(self, line_end)
        # Neither parser opens another file or an address.
        parser: Any = (
            etree.XMLParser(target=collector, resolve_entities="internal", huge_tree=True)
            if self.is_xml
            else etree.HTMLParser(target=collector, huge_tree=True)
        )
        try:
            for number, line in enumerate(text.lines()):
                line = _DECLARATION.sub("", line) if number < _PROLOGUE_LINES else line
                # Older TEI files take HTML's entities from a DTD, which is not fetched.
                parser.feed(_ENTITY.sub(_character, line) if self.is_xml else line)
                if len(collector.lines) > 1000:
                    yield collector.take()
            parser.feed(" ")
            parser.close()
        except etree.XMLSyntaxError as error:
            raise WvtuiError(f"{text.source} is not well-formed ({error}). Mend it.") from error
        yield collector.take()


class _Collector:
    """The target of lxml's parser, which spares it building a tree."""

    def __init__(self, markup: Markup, line_end: str) -> None:
        self._markup, self._line_end = markup, line_end
        self.lines: list[str] = []
        self._parts: list[str] = []
        self._open: list[str] = []
        self._bodies, self._skipped_at = int(markup.body is None), 0
        self._joins = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2]
        self._open.append(name)
        place = "/".join(self._open[-2:])
        if not self._skipped_at and not self._markup.skipped.isdisjoint((name, place)):
            self._skipped_at = len(self._open)
        self._bodies += name == self._markup.body
        if attributes.get("break") == "no":  # a word goes on in the next line
            self._parts, self._joins = ["".join(self._parts).rstrip().rstrip("-¬\u00ad")], True
        else:
            self._separate(name)

    def end(self, tag: str) -> None:
        if not self._joins:
            self._separate(self._open[-1])
        if self._skipped_at == len(self._open):
            self._skipped_at = 0
        self._bodies -= self._open.pop() == self._markup.body

    def data(self, text: str) -> None:
        if self._bodies and not self._skipped_at:
            self._parts.append(text.lstrip() if self._joins else text)
            self._joins = self._joins and text.isspace()

    def close(self) -> None:
        self._end_line()

    def take(self) -> str:
        lines, self.lines = self.lines, []
        return "".join(lines)

    def _separate(self, name: str) -> None:
        if self._skipped_at:
            return
        if name in self._markup.blocks:
            self._end_line()
        elif name in self._markup.spaced:
            self._parts.append(" ")

    def _end_line(self) -> None:
        if line := " ".join("".join(self._parts).split()):
            self.lines.append(line + self._line_end)
        self._parts = []


def _character(entity: re.Match[str]) -> str:
    return "".join(f"&#{ord(part)};" for part in html5.get(entity[1], "")) or entity[0]


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


HTML = Markup(
    re.compile(
        r"\s*(?:<\?xml[^>]*>\s*)?<!doctype html"
        rf"|{_PROLOGUE}<(?:html|head|body)[\s>]",
        re.IGNORECASE,
    ),
    is_xml=False,
    body=None,
    skipped=_names("title script style template noscript svg math rt rp"),
    blocks=_names(
        "address article aside blockquote body caption dd details div dt figcaption footer form "
        "h1 h2 h3 h4 h5 h6 header hr li main nav option p pre section summary tr"
    ),
    spaced=_names("br td th button label img input"),
)

TEI = Markup(
    re.compile(rf"{_PROLOGUE}<(?:\w+:)?(?:TEI(?:\.2)?|teiCorpus)[\s>]"),
    is_xml=True,
    body="body",
    skipped=_names("note fw del figDesc gap app/rdg choice/sic choice/abbr choice/orig"),
    blocks=_names("ab body div head item l lg p row sp speaker stage trailer u"),
    spaced=_names("cb cell lb pb pc s seg w"),
)
