"""Files in, told apart by their content. Any bytes give a result or a BadFileError."""

import io
import re
from dataclasses import replace
from itertools import filterfalse, islice
from typing import IO

from bot.errors import BadFileError
from bot.library.entries import Entry, Rule, World
from bot.library.formats import limits
from bot.library.formats.archive.read import is_archive, read_archive
from bot.library.formats.backyard import is_backyard, read_backyard
from bot.library.formats.cards import REMOTE_PORTRAIT
from bot.library.formats.chats.detect import chat_format, read_chat
from bot.library.formats.detect import read_document
from bot.library.formats.imported import Imported
from bot.library.formats.json_yaml import looks_like_json, parse_json, parse_yaml
from bot.library.formats.limits import MAX_FILE_BYTES
from bot.library.formats.pictures import embedded_json, is_backyard_picture, is_picture, is_png, portrait_from
from bot.library.formats.story_file import StoryFile
from bot.library.formats.text import decode, split_filename
from bot.library.formats.validation import sound_entry
from bot.library.formats.zips import Zip, is_zip
from bot.library.macros import expand
from bot.records import Kind
from bot.remedies import Remedy

__all__ = ["MAX_FILE_BYTES", "Imported", "read_entry", "read_story_file"]

_IMPORT_REMEDIES = {
    Kind.CHARACTER: Remedy.IMPORT_CHARACTER,
    Kind.WORLD: Remedy.IMPORT_WORLD,
    Kind.RULE: Remedy.IMPORT_RULE,
}
_NOUNS = {Kind.CHARACTER: "a character", Kind.WORLD: "a world or lorebook", Kind.RULE: "a rule"}
_PROSE = "plain text"
_YAML_FIELD = re.compile(r"^(id|spec|entries|first_mes|char_name|context|greeting|start_message):", re.MULTILINE)
_MACRO = re.compile(r"\{\{\s*#?([A-Za-z_][A-Za-z_.]{0,29})")
_EMPTY = "This file is empty. Download or export it again."


def read_entry(source: bytes | IO[bytes], filename: str, expected: Kind | None) -> Imported:
    """A character, world or rule. With no kind expected, plain text is a world."""
    file = _checked_file(source, filename)
    stem, extension = split_filename(filename)
    if is_zip(file):
        found = _read_zip(Zip(file))
    elif is_picture(file):
        found = _read_picture(file)
    elif format := chat_format(file):
        raise BadFileError(f"This file is {format.name}.", Remedy.IMPORT_SESSION)
    else:
        found = _read_text(file, extension, expected)
    if expected not in (None, found.entry.kind):
        raise _wrong_kind(found, _NOUNS[expected])
    entry = sound_entry(found.entry, stem)
    if isinstance(entry, Rule) and not entry.prompt.strip():
        raise BadFileError("This rule has no text. Write its instruction under `prompt`.")
    return replace(
        found,
        entry=entry,
        ignored=tuple(dict.fromkeys([*found.ignored, *_unknown_macros(entry)])),
        persona=found.persona and replace(found.persona, name=entry.name),
    )


def read_story_file(source: bytes | IO[bytes], filename: str) -> StoryFile:
    """A Threadbard archive, or another app's chat."""
    file = _checked_file(source, filename)
    if is_zip(file):
        folder = Zip(file)
        if is_archive(folder):
            return read_archive(folder)
    elif format := chat_format(file):
        limits.check_size(_size(file), limits.MAX_STORY_BYTES, "This chat")
        return read_chat(file, format)
    raise _wrong_kind(read_entry(file, filename, None), "a Threadbard archive or a chat")


def _checked_file(source: bytes | IO[bytes], filename: str) -> IO[bytes]:
    file = io.BytesIO(source) if isinstance(source, bytes) else source
    limits.check_size(_size(file), limits.MAX_FILE_BYTES, "This file")
    if not _size(file):
        raise BadFileError(_EMPTY)
    if re.search(r"\.(zip|jsonl|md)\.[0-9]{3,}$", filename):
        raise BadFileError(
            "This is one piece of a larger file. Join the pieces in order, with 7-Zip's Combine Files or with "
            "`cat story.zip.* > story.zip`, and import the result."
        )
    return file


def _size(file: IO[bytes]) -> int:
    return file.seek(0, io.SEEK_END)


def _wrong_kind(found: Imported, wanted: str) -> BadFileError:
    if found.format == _PROSE:
        return BadFileError(
            f"This file is plain text, not {wanted}. It can be the lore of a world.", Remedy.IMPORT_WORLD
        )
    kind = found.entry.kind
    return BadFileError(f"This file is {_NOUNS[kind]} ({found.format}), not {wanted}.", _IMPORT_REMEDIES[kind])


def _read_zip(folder: Zip) -> Imported:
    if "card.json" in folder.files:
        document = parse_json(decode(folder.read("card.json", limits.MAX_DOCUMENT_BYTES)))
        return replace(_known(read_document(document, folder)), format="CHARX")
    if is_backyard(folder):
        return read_backyard(folder)
    if is_archive(folder):
        raise BadFileError("This file is the archive of a session.", Remedy.IMPORT_SESSION)
    raise BadFileError(
        "This zip is neither a CHARX card nor an archive of Backyard AI or Threadbard. Unpack it and import its files."
    )


def _read_picture(file: IO[bytes]) -> Imported:
    problem = BadFileError(
        "This picture holds no card data. Chat apps and image editors strip it, so download the original PNG "
        "from where it was published, or use the card's JSON file."
    )
    for card in embedded_json(file):
        try:
            document = parse_json(decode(card))
        except BadFileError:
            document = None  # an older copy may follow
        found = read_document(document)
        if found:
            container = "PNG" if is_png(file) else "WebP"
            return _with_picture(replace(found, format=f"{found.format}, {container}"), file)
        problem = BadFileError("The card data in this picture is damaged. Download it again, or use its JSON file.")
    if is_backyard_picture(file):
        raise BadFileError("This picture is a card in Backyard AI's older format. Export it there as a `.byaf` file.")
    raise problem


def _with_picture(found: Imported, picture: IO[bytes]) -> Imported:
    if found.entry.kind is not Kind.CHARACTER:
        return found
    portrait = portrait_from(picture)
    ignored = [feature for feature in found.ignored if feature != REMOTE_PORTRAIT]
    if portrait is None:
        ignored.append("the picture, which is damaged or too large")
    return replace(found, portrait=portrait or found.portrait, ignored=tuple(ignored))


def _read_text(file: IO[bytes], extension: str, expected: Kind | None) -> Imported:
    limits.check_size(_size(file), limits.MAX_DOCUMENT_BYTES, "This file")
    file.seek(0)
    text = decode(file.read())
    if not text or text.isspace():
        raise BadFileError(_EMPTY)
    if looks_like_json(text):
        document = parse_json(text)
        del text  # which may be the largest thing in memory
        return _known(read_document(document))
    if re.match(r"\s*<(!doctype html|html)", text, re.IGNORECASE) or text.startswith(("%PDF-", "{\\rtf")):
        raise BadFileError(
            "This file is a web page, PDF or rich text. Download the raw file, or save it as plain text."
        )
    maybe_yaml = extension in ("yaml", "yml") or _YAML_FIELD.search(text)
    if maybe_yaml:
        found = _read_yaml(text, certain=extension not in ("txt", "md", "markdown"))
        if found:
            return found
    if extension in ("json", "jsonl", "lorebook"):
        return _known(read_document(parse_json(text)))
    if expected is Kind.RULE:
        return Imported(Rule(name="", prompt=text.strip()), format=_PROSE)
    return Imported(World(name="", lore=text.strip()), format=_PROSE)


def _read_yaml(text: str, certain: bool) -> Imported | None:
    """Prose can pass for YAML, so a fault counts only where the file is certain to be YAML."""
    try:
        document = parse_yaml(text)
    except BadFileError:
        if certain:
            raise
        return None
    found = read_document(document)
    return _known(found) if certain and not isinstance(document, str) else found


def _known(found: Imported | None) -> Imported:
    if found is None:
        raise BadFileError(
            "This file has none of the fields of a character card (`name`, `first_mes`), a lorebook (`entries`), "
            "a world (`name`, `lore`), a rule (`name`, `prompt`) or a chat (`mes`). Export it again as one of those."
        )
    return found


def _unknown_macros(entry: Entry) -> list[str]:
    """One line that names the first few, or none."""
    unsent = dict.fromkeys(("extensions", "unused_fields", "unused_book_fields", "creator_notes"), True)
    text = entry.model_dump_json(exclude={**unsent, "entries": {"__all__": {"unused_fields"}}}, exclude_defaults=True)
    names = list(islice(filterfalse(_is_known_macro, dict.fromkeys(map(str.lower, _MACRO.findall(text)))), 6))
    shown = ", ".join(f"{{{{{name}}}}}" for name in names[:5]) + (" and more" if names[5:] else "")
    return [f"macros that stay as written ({shown})"] if names else []


def _is_known_macro(name: str) -> bool:
    return any(expand(use, char="", user="", seed="") != use for use in (f"{{{{{name}}}}}", f"{{{{{name}:1}}}}"))
