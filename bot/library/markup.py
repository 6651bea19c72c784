"""Turns the HTML in a card's greeting into Markdown, which Discord and the terminal can show. Nothing is fetched."""

import html
import re
from collections.abc import Iterable

from bs4 import BeautifulSoup, Tag
from bs4.builder import HTMLTreeBuilder
from markdownify import ATX, MarkdownConverter

from bot.text import CODE, COMMENT, without_comments, without_embedded_files

MARKUP_LENGTH = 100_000  # of which a greeting's words are often a small part
MOST_TAGS = 2_000
PREVIEW_LENGTH = 10_000

_PICTURE = re.compile(r"!\[(?P<title>[^\[\]]{0,500})\]\(\s*<?(?P<address>[^\s()<>]*+)[^()]{0,500}\)")
_PAGE_IN_FENCE = re.compile(r"```(?:html)?\s*+(?=<(?:!doctype|html|body|style)\b)(.*?)```", re.DOTALL | re.IGNORECASE)
_TAG = r"<(?P<slash>/?)(?P<name>[^\W\d][\w:-]*+|!doctype)(?P<attributes>[\s/][^<>]*+)?>"
_PIECE = re.compile(rf"(?P<kept>{CODE}|{COMMENT})|{_TAG}|<|(?P<gap>\n\s*\n)", re.DOTALL | re.IGNORECASE)
_CLOSING_TAG = re.compile(r"</([^\W\d][\w:-]*+)\s*+>")
_ENTITY = re.compile(r"&#?\w{1,30};")
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)

# These are tags even where nothing closes them. Any other word in angle brackets, such as <sighs>, is then text.
_ELEMENTS = {
    *(HTMLTreeBuilder.DEFAULT_EMPTY_ELEMENT_TAGS or ()),
    *HTMLTreeBuilder.DEFAULT_BLOCK_ELEMENTS,
    *("!doctype", "html", "body", "a", "b", "i", "u", "s", "em", "strong", "span", "font", "center", "small", "big"),
    *("details", "summary", "style", "script", "tr", "td", "th"),
}
_NOT_PROSE = ["style", "script", "head", "title", "svg", "template", "audio", "video", "iframe", "object"]
# Private-use characters, which stand in for what the converter would otherwise change.
_KEPT, _GAP = "\U000f0000", "\U000f0001"
_KEPT_NUMBER = re.compile(f"{_KEPT}([0-9]+){_KEPT}")


def as_markdown(text: str) -> str:
    """The Markdown that shows what a browser would. Comments stay, and what is hidden from view becomes one."""
    text = without_embedded_files(text)[:MARKUP_LENGTH].replace(_KEPT, "").replace(_GAP, "")
    text = _PAGE_IN_FENCE.sub(r"\1", text)
    text = _PICTURE.sub(lambda picture: _picture_link(picture["title"], picture["address"]), text)
    page = _Page(text)
    if not page.tags:
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).strip()
    soup = BeautifulSoup(page.html, "html.parser")
    for element in soup(_NOT_PROSE):
        element.extract()
    for element in reversed(soup(_is_hidden)):
        element.replace_with(page.keep(f"<!-- {page.restored(element.get_text(' ', strip=True))} -->"))
    try:
        markdown = _Converter().convert_soup(soup)
    except RecursionError:  # hundreds of tags that are never closed
        markdown = soup.get_text(" ")
    return page.restored(markdown.replace("\xa0", " ")).strip()


def preview(greeting: str) -> str:
    """How a greeting begins, as players would see it."""
    return without_comments(as_markdown(without_embedded_files(greeting)[:PREVIEW_LENGTH]))


class _Page:
    """A text as HTML in which only the real tags are markup. Paragraph breaks, code and comments are set aside."""

    def __init__(self, text: str) -> None:
        self.tags = 0
        self._kept: list[str] = []
        self._closed = {name.lower() for name in _CLOSING_TAG.findall(text)}
        self.html = _PIECE.sub(self._as_html, text)

    def keep(self, text: str) -> str:
        """A stand-in for a text that is to come back unchanged."""
        self._kept.append(text)
        return f"{_KEPT}{len(self._kept) - 1}{_KEPT}"

    def restored(self, text: str) -> str:
        lines = "\n".join(line.rstrip() for line in text.replace(_GAP, "\n\n").split("\n"))
        text = re.sub(r"\n{3,}", "\n\n", lines)
        return _KEPT_NUMBER.sub(lambda kept: "".join(self._kept[int(kept[1]) :][:1]), text)

    def _as_html(self, piece: re.Match[str]) -> str:
        if piece["kept"]:
            return self.keep(piece["kept"])
        if piece["gap"]:
            return _GAP
        name, attributes = (piece["name"] or "").lower(), piece["attributes"] or ""
        is_sentence = attributes.strip() and "=" not in attributes and name != "!doctype"  # <I can hear you.>
        is_unclosed_tag = name in _ELEMENTS and not is_sentence
        if not (name in self._closed or is_unclosed_tag or attributes.endswith("/")):
            return html.escape(piece[0], quote=False)
        self.tags += 1
        if self.tags > MOST_TAGS:
            return " "
        return f"<{piece['slash']}{name if name.isascii() else 'div'}{attributes}>"


def _is_hidden(element: Tag) -> bool:
    return element.has_attr("hidden") or _HIDING_STYLE.search(str(element.get("style"))) is not None


def _picture_link(title: str, address: str) -> str:
    """A picture on the web is a link. One in the file, or on its author's computer, is left out."""
    return f"[{title.strip() or 'picture'}]({address})" if address.startswith(("https://", "http://")) else ""


class _Converter(MarkdownConverter):
    """Writes only the Markdown that Discord has, and leaves the author's own as it is."""

    def __init__(self) -> None:
        super().__init__(heading_style=ATX, bullets="-", escape_asterisks=False, escape_underscores=False)

    def convert_img(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        link = _picture_link(str(el.get("alt") or ""), str(el.get("src")))
        return "" if "a" in parent_tags else link

    def convert_a(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        title = text.strip()
        if not title and not el.img:
            return ""
        return _picture_link(title, str(el.get("href"))) or text

    def convert_hr(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        return "\n\n"

    def convert_summary(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        return f"\n\n{text.strip()}\n"

    def convert_tr(self, el: Tag, text: str, parent_tags: Iterable[str]) -> str:
        return f"{text.replace(_GAP, '').strip(' |')}\n"

    convert_center = convert_details = convert_summary
