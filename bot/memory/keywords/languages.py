"""Tells a text's language by its commonest words, so that nobody has to set it."""

import functools
from collections import Counter, defaultdict

import regex
import stopwordsiso

ENGLISH = "english"
SAMPLE_CHARACTERS = 4000
SURE_WORDS = 20  # fewer do not show a language for sure
SURE_SHARE = 0.15  # of a text's letters, which must be in its language's stop words
LOOKALIKE_SHARE = 0.02  # of its words, which may be stop words of a lookalike alone

# Each language that Snowball can stem and that has a published list of stop words, with that list's code.
_CODES = {
    "arabic": "ar", "armenian": "hy", "basque": "eu", "catalan": "ca", "czech": "cs", "danish": "da", "dutch": "nl",
    "esperanto": "eo", "estonian": "et", "finnish": "fi", "french": "fr", "german": "de", "greek": "el", "hindi": "hi",
    "hungarian": "hu", "indonesian": "id", "irish": "ga", "italian": "it", "lithuanian": "lt", "norwegian": "no",
    "persian": "fa", "polish": "pl", "portuguese": "pt", "romanian": "ro", "russian": "ru", "serbian": "hr",
    "sesotho": "st", "spanish": "es", "swedish": "sv", "turkish": "tr",
}  # fmt: skip

# For what has no list. English has one, but it holds words such as "fire" and "ring".
_OWN_STOP_WORDS = {
    ENGLISH: """
        a about after again all also am an and any are as at be because been before being both but by can could d did
        do does doing during each for from had has have having he her here hers herself him himself his how i if in
        into is it its itself just ll m me might more most my myself no nor not of off on once only or other our ours
        out over re s she should so some such than that the their theirs them themselves then there these they this
        those through to too until up us ve very was we were what when where which while who whom whose why with would
        you your yours yourself
    """,
    "nepali": "अनि एक का कि की के को गरेको छ छन् छैन तर तिमी त्यो थियो नै पनि भएको भने म मा मेरो यो र लागि हामी हो",
    "serbian": "а али би био да до за и из ја је јер као који ли ме на не није од он она са сам се су ти то у што",
    "yiddish": "אבער און אויף איז איך אין דאס די דו דער ווי זי זיך מיט ניט נישט ער עס פון צו",
}

# Languages without a stemmer, whose texts `language_of` takes for those of a relative.
_LOOKALIKES = {
    "czech": ["sk", "sl"], "dutch": ["af"], "indonesian": ["ms"], "persian": ["ur"], "hindi": ["mr"],
    "portuguese": ["gl"], "russian": ["bg", "uk"], "spanish": ["gl"],
}  # fmt: skip

_WORD = regex.compile(r"[\p{L}\p{M}]+")


def language_of(text: str) -> str:
    """Snowball's name for the language of the text's start. It is English where nothing tells.

    One short sentence is often too little to go by, so pass several messages where there are some.
    """
    votes: defaultdict[str, float] = defaultdict(float)
    languages_by_word = _languages_by_stop_word()
    for word, count in Counter(_WORD.findall(text[:SAMPLE_CHARACTERS].lower())).items():
        languages = languages_by_word.get(word, ())
        for language in languages:
            votes[language] += count * (1 + 1 / len(languages))  # a word that few languages share counts for more
    return max([ENGLISH, *votes], key=lambda language: votes[language])


def sure_language_of(text: str) -> str | None:
    """The text's language, or None if it may be another. A wrong stemmer does little harm, but a wrong name does."""
    words = _WORD.findall(text[:SAMPLE_CHARACTERS].lower())
    language = language_of(text)
    if len(words) < SURE_WORDS or language == "serbian":  # its stop words are also Croatian's and Bosnian's
        return None
    own = stop_words(language)
    if sum(len(word) for word in words if word in own) < SURE_SHARE * sum(map(len, words)):
        return None
    foreign = stopwordsiso.stopwords(_LOOKALIKES.get(language, [])) - own
    if sum(word in foreign for word in words) > LOOKALIKE_SHARE * len(words):
        return None
    return language


@functools.cache
def stop_words(language: str) -> frozenset[str]:
    """The words that are too common in that language to tell what a text is about."""
    published = stopwordsiso.stopwords(_CODES.get(language, []))
    return frozenset([*published, *_OWN_STOP_WORDS.get(language, "").split()])


@functools.cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    languages = defaultdict(list)
    for language in _CODES | _OWN_STOP_WORDS:
        for word in stop_words(language):
            languages[word].append(language)
    return dict(languages)
