"""JSON and YAML, parsed within the limits into plain values that can be stored."""

import json
import math
import re
from collections.abc import Iterator
from typing import IO, Any, ClassVar

import yaml

from bot.errors import BadFileError
from bot.library.formats import limits
from bot.library.formats.text import decode, storable

Document = dict[str, Any]

_JSON_START = re.compile(r'[\s\ufeff]*(\[\s*)?\{\s*["}]')
_GAP = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)
_BATCH_BYTES = 256 * 1024
_WHOLE_ROW = re.compile(rb"\s*+[^\n]*+(?:(?<=\})|(?<=\}\r)|\Z)")  # a first line that ends a value, or is very long
_JSON_SLIPS = {
    "`": "a Markdown code fence",
    "\xa0": "a no-break space",
    **dict.fromkeys("/#", "a comment"),
    **dict.fromkeys("}]", "a trailing comma or a stray bracket"),
    **dict.fromkeys("'“”", "a quote that is not straight and double"),
}
_YAML_SLIPS = {"```": "a Markdown code fence", "\t": "a tab in place of spaces", ":\xa0": "a no-break space"}
_PLAIN_TAGS = {None, "!", *(f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map", "null"))}


def looks_like_json(text: str) -> bool:
    """Prose can open with a bracket too, as in `{{char}}` and `[Setting]`."""
    return _JSON_START.match(text) is not None


def parse_json(text: str) -> Any:
    """The one value that a JSON document holds."""
    _count_values(text.encode())
    values = _json_values(text)
    value = next(values, None)
    for _ in values:
        raise _invalid("JSON", "it holds several documents, one after another")
    return _plain(value)


class JsonLines:
    """Reads the JSON Lines files of one story, a batch of lines at a time and within one limit for them all."""

    def __init__(self) -> None:
        self._values = 0

    def rows(self, file: IO[bytes]) -> Iterator[Any]:
        """Each value in turn, as it is written: its text may not be storable yet."""
        lines_before = 0
        for batch in _batches(file):
            self._values += _count_values(batch)
            limits.check_count(self._values, limits.MAX_STORY_VALUES, "values in this story")
            yield from _json_values(decode(batch), lines_before)
            lines_before += batch.count(b"\n")


def _batches(file: IO[bytes]) -> Iterator[bytes]:
    """A file in runs of whole lines. JSON that is laid out over several lines comes all at once."""
    while batch := file.read(_BATCH_BYTES):
        read_on = file.readline if _WHOLE_ROW.match(batch) else file.read
        batch += read_on(limits.MAX_DOCUMENT_BYTES)
        limits.check_size(len(batch), limits.MAX_DOCUMENT_BYTES, "This file, or one line of it,")
        yield batch


def _count_values(data: bytes) -> int:
    """Refuse JSON with too many values. Counting punctuation overestimates, but takes no parsing."""
    commas = data.count(b",")
    containers = data.count(b"[") + data.count(b"{") - 2 * data.count(b"{{")  # a macro's braces open nothing
    limits.check_count(commas, limits.MAX_JSON_VALUES, "values in this file")
    limits.check_count(containers, limits.MAX_JSON_CONTAINERS, "lists and objects in this file")
    return commas + containers


def _json_values(text: str, lines_before: int = 0) -> Iterator[Any]:
    position = 0
    while (gap := _GAP.match(text, position)) and gap.end() < len(text):
        try:
            value, position = _DECODER.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            cut_short = error.msg.startswith("Unterminated") or error.pos >= len(text.rstrip())
            cause = "it is cut short" if cut_short else _JSON_SLIPS.get(text[error.pos], error.msg)
            raise _invalid("JSON", f"line {lines_before + error.lineno}, column {error.colno}: {cause}") from None
        except ValueError:
            raise _invalid("JSON", "a number has thousands of digits") from None
        except RecursionError:
            raise _too_deep() from None
        yield value


class _TextLoader(yaml.CSafeLoader):
    """Leaves scalars as written, so that a name `No` or a key `007` stays what it is."""

    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }


def parse_yaml(text: str) -> Any:
    """The one value that a YAML document holds."""
    try:
        _check_yaml(text)
        documents = [document for document in yaml.load_all(text, _TextLoader) if document is not None]
    except yaml.MarkedYAMLError as error:
        line, place = (error.problem_mark.line, error.problem_mark.index) if error.problem_mark else (0, 0)
        before = text[max(place - 500, 0) : place].split("\n")[-2:]
        nearby = "".join(before) + text[place : place + 500].partition("\n")[0]
        slips = (f"look for {slip}" for mark, slip in _YAML_SLIPS.items() if mark in nearby)
        raise _invalid("YAML", f"line {line + 1}: {next(slips, error.problem)}") from None
    except (yaml.YAMLError, UnicodeError):
        raise _invalid("YAML", "it holds a control character") from None
    if len(documents) > 1:
        raise _invalid("YAML", "it holds several documents, divided by `---`")
    return _plain(documents[0]) if documents else None


def _check_yaml(text: str) -> None:
    """Measures the document from its events, because building it is what a hostile file makes costly."""
    size = aliased = 0
    anchors: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for count, event in enumerate(yaml.parse(text, _TextLoader)):
        limits.check_count(count, limits.MAX_YAML_VALUES, "values in this file")
        if getattr(event, "tag", None) not in _PLAIN_TAGS:
            raise _invalid("YAML", "a value opens with `!` and needs quotes around it")
        if isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = len(event.value) + 1
            size += anchors[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            size += 1
            if len(opened) > limits.MAX_DEPTH:
                raise _too_deep()
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            anchors[anchor] = size - start
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise _invalid("YAML", "a value opens with `*` and needs quotes, or an alias refers to itself")
            size += anchors[event.anchor]
            aliased += anchors[event.anchor]
            limits.check_count(aliased, limits.MAX_ALIASED_CHARACTERS, "characters repeated by YAML aliases")


def _plain(value: Any, depth: int = 0) -> Any:
    """A copy that can be stored as JSON: no NULs, halves of emoji or infinite numbers."""
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if not isinstance(value, (dict, list)):
        return value
    if depth >= limits.MAX_DEPTH:
        raise _too_deep()
    if isinstance(value, list):
        return [_plain(item, depth + 1) for item in value]
    return {storable(str(key)): _plain(item, depth + 1) for key, item in value.items()}


def _invalid(language: str, cause: str) -> BadFileError:
    return BadFileError(f"This file is not valid {language} ({cause}). Mend that, or export it again.")


def _too_deep() -> BadFileError:
    return BadFileError(f"This file is nested too deeply: the limit is {limits.MAX_DEPTH} levels. Export it again.")
