"""Small repairs to the text of a reply."""

import re

import regex

from bot.sentences import ends_sentence

_NAME_MACRO = re.compile(r"\{\{\s*(char|user)\s*\}\}", re.IGNORECASE)
_UNFINISHED_MACRO = re.compile(r"\{(?:\{ ?\w{0,4} ?\}?)?\Z")
_UNSPACED_SCRIPT = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー、，；：「」『』（）]"
)
_CLOSING_MARK = re.compile(r"[,;:!?)\]”’»]|\.(?!\.)")


def with_names(text: str, *, char: str, user: str, finished: bool) -> str:
    """Fill in `{{user}}` and `{{char}}`, which models copy from the cards that they were trained on."""
    if "{" not in text:
        return text
    names = {"char": char, "user": user}
    text = _NAME_MACRO.sub(lambda macro: names[macro[1].casefold()], text)
    if finished:
        return text
    return _UNFINISHED_MACRO.sub("", text)


def joined(text: str, continuation: str) -> str:
    """Continue a text in a new paragraph, or in mid-sentence as its script is written."""
    if not text or not continuation:
        return text or continuation
    if ends_sentence(text):
        return f"{text}\n\n{continuation}"
    if _UNSPACED_SCRIPT.search(text[-1] + continuation[0]) or _CLOSING_MARK.match(continuation):
        return text + continuation
    return f"{text} {continuation}"
