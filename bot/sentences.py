"""Where sentences end, in any script."""

import regex

_CLOSERS = r"""["'”“’»«」』）)\]*_|~]{0,6}"""  # quotes, brackets and markup
_ABBREVIATION = r"\b(?:Mrs?|Ms|Dr|St|[A-HJ-Z])\."
_ENDS = (
    rf"[。！？｡]{{1,6}}{_CLOSERS}",  # Chinese and Japanese need no space after it
    rf"[\p{{Sentence_Terminal}}…](?<!{_ABBREVIATION}){_CLOSERS}(?!\S)",
    rf"[;\u037e](?<=\p{{Greek}}.){_CLOSERS}(?!\S)",  # the Greek question mark
    # Thai has no mark. A space ends a sentence after a closing particle or a long phrase, and so do two spaces.
    r"\p{Thai}(?= +\p{Thai})(?:(?<=ครับ|ค่ะ|คะ|จ้ะ|ไหม|\p{Thai}{50})|(?=  ))",
)

SENTENCE_END = f"(?:{'|'.join(_ENDS)})"  # a pattern for the `regex` package, to build others from
SENTENCE = regex.compile(rf"(?=\S).*?(?:{SENTENCE_END}|$)", regex.MULTILINE)

_FINAL_END = regex.compile(rf"{SENTENCE_END}\Z")
_QUESTION_END = regex.compile(r"(?:[?？؟\u037e]|\p{Greek};)\W*\Z|(?:ไหม|อะไร|ที่ไหน)\Z")


def sentences(text: str) -> list[str]:
    """The text's sentences, each with its closing marks. The end of a line also ends one."""
    return [sentence.rstrip() for sentence in SENTENCE.findall(text)]


def ends_sentence(text: str) -> bool:
    """Whether the text stops at the end of a sentence."""
    return bool(_FINAL_END.search(text))


def is_question(sentence: str) -> bool:
    return bool(_QUESTION_END.search(sentence))
