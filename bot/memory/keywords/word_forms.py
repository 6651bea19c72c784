"""Reduces words to their stems, so that the forms of one word match each other and nothing else."""

import unicodedata

import regex
from Stemmer import Stemmer  # type: ignore[import-not-found]

from bot.memory.keywords.english import BASE_FORMS
from bot.memory.keywords.languages import ENGLISH

# For each script, the language that is assumed for a word in it, and then the others that use it.
_LANGUAGES_BY_SCRIPT = {
    "Arabic": ("arabic", "persian"),
    "Armenian": ("armenian",),
    "Cyrillic": ("russian", "serbian"),
    "Devanagari": ("hindi", "nepali"),
    "Greek": ("greek",),
    "Hebrew": ("hebrew", "yiddish"),
    "Tamil": ("tamil",),
}
_NOT_IN_LATIN = {language for languages in _LANGUAGES_BY_SCRIPT.values() for language in languages} - {"serbian"}
_SCRIPT = regex.compile("|".join(rf"(?P<{script}>\p{{{script}}})" for script in _LANGUAGES_BY_SCRIPT))

# Scripts that put no space between words, or none before their particles.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = regex.compile(rf"[{_UNSPACED}]")
WORD = regex.compile(rf"(?V1)[{_UNSPACED}]+|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]{{1,40}}")

# Snowball's Russian stemmer takes names for verbs (Иван becomes ива, Ивану иван), so only case endings are removed.
_RUSSIAN_ENDINGS = regex.compile(r"(?<=..)(?:[аеиоуыэюяйь]|[аеиоыя][мх]|[ео]в|[ео]г(?=о$))+$")
_FLEETING_VOWEL = regex.compile(r"(?<=..)(?:[ео](?=[клц]$)|e(?=[kc]$))")  # Павел and Павла, Marek and Marka
_ARABIC_PREFIXES = regex.compile(r"^[وف]?(?:[بك]?ال|لل)(?=...)|^ل(?=....)")  # those that Snowball leaves
_HEBREW_PREFIXES = regex.compile(r"^[ובכלמשה]{1,3}(?=...)")
_ACCENT = regex.compile(r"\p{M}")


def word_forms(text: str, language: str) -> list[str]:
    """One form for each word of the text, in order. A text mentions a key when it holds the key's forms in a row.

    So `Москва` matches `Москвы`, and `кот` does not match `который`. Case and punctuation are dropped, so a key of
    only symbols has no forms. In a script without spaces each character is a form, so a key matches anywhere.

    Take `language` from `language_of`, given the story's latest messages, and use the same for keys and text. A word
    in another script is stemmed by that script. For one key, call `mentions`. For many, keep each key's `spelled`
    forms for each language, and look for them as substrings of the text's.
    """
    stemming = Stemming(language)
    forms: list[str] = []
    for word in stemming.words(text):
        if UNSPACED.match(word):
            forms.extend(word)
        else:
            forms.append(stemming.stem(word))
    return forms


def spelled(text: str, language: str) -> str:
    """The text's word forms as one string, with a space on both sides of each. Empty if it has no word."""
    forms = word_forms(text, language)
    return f" {' '.join(forms)} " if forms else ""


def mentions(text: str, key: str, language: str) -> bool:
    """Whether the text holds the key's words in a row, in any of their forms."""
    wanted = spelled(key, language)
    return bool(wanted) and wanted in spelled(text, language)


class Stemming:
    """Finds and stems the words of one language's texts. It is not to be shared between threads."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._stemmers: dict[str, Stemmer] = {}

    def words(self, text: str) -> list[str]:
        """In lower case. A run of a script without spaces counts as one word."""
        text = unicodedata.normalize("NFKC", text).replace("İ", "i")
        if self._language == "turkish":
            text = text.replace("I", "ı")
        return WORD.findall(text.lower().replace("ё", "е"))

    def stem(self, word: str) -> str:
        language = self.language_of_word(word)
        match language:
            case "english":
                return self._snowball(language, BASE_FORMS.get(word, word))
            case "russian":
                return _FLEETING_VOWEL.sub("", _RUSSIAN_ENDINGS.sub("", word))
            case "polish" | "czech":
                return _FLEETING_VOWEL.sub("", self._snowball(language, word))
            case "hebrew":
                return _HEBREW_PREFIXES.sub("", word)
            case "arabic":
                return self._snowball(language, _ARABIC_PREFIXES.sub("", word))
            case "greek":  # Snowball cuts Νίκο shorter than Νίκος, and Μαρία shorter than Μαρίας
                start = _ACCENT.sub("", unicodedata.normalize("NFD", word))[:3]
                return max(self._snowball(language, word).removesuffix("ι"), start, key=len)
        return self._snowball(language, word)

    def language_of_word(self, word: str) -> str:
        """The texts' own language, unless the word is in a script that it does not use."""
        script = None if word.isascii() else _SCRIPT.match(word)
        if not script:
            return ENGLISH if self._language in _NOT_IN_LATIN else self._language
        languages = _LANGUAGES_BY_SCRIPT[str(script.lastgroup)]
        return self._language if self._language in languages else languages[0]

    def _snowball(self, language: str, word: str) -> str:
        if language not in self._stemmers:
            self._stemmers[language] = Stemmer(language, 0)
        return self._stemmers[language].stemWord(word) or word
