"""Tells a summary from a refusal to write one, in any language. All of it is pure."""

import regex

# An answer that shares no name with its material must share rare words: more of them, the longer the material is.
WORDS_PER_SHARED_WORD = 150
MOST_SHARED_WORDS = 8
LEAST_SHARED_PART = 0.25  # of the answer's own rare words
STEM_LETTERS = 5  # shorter words are taken to be common, and the rest of a word to be its ending

# A refusal may name the characters, so its usual openings are known too. A summary is in the third person.
_OPENINGS = """
    sorry | apologies | my apologies | as an ai | unfortunately,? i
    | i (am|can|cannot|can['’]t|won['’]t|will|do|don['’]t)
    | i (apologi[sz]e|must|appreciate|understand|need|have to) | i['’](m|d|ll)
    | lo siento | lo lamento | no puedo | désolée? | je (suis|ne) | (es )?tut mir leid | leider kann ich
    | ich (kann|darf|werde)
    | mi dispiace | non posso | desculpe | sinto muito | (eu )?não posso | het spijt me | ik kan
    | przepraszam | przykro mi | nie mogę | üzgünüm | (mohon )?maaf | xin lỗi | tôi không thể
    | извините | простите | к сожалению,? я | я не | вибачте | на жаль,? я | عذرا | آسف | أعتذر | لا يمكنني
"""
_UNSPACED_OPENINGS = (
    "[很非常]*抱歉|对不起|對不起|我(无法|無法|不能)|(大変)?申し訳|すみません|ごめんなさい|죄송|미안하|ขออภัย"
)
_SPACED_OPENINGS = "|".join(opening.strip() for opening in _OPENINGS.split(" | "))
_OPENING = regex.compile(rf"[\s*_]*(({_SPACED_OPENINGS})[\s,.!،]|{_UNSPACED_OPENINGS})", regex.IGNORECASE)

_UNSPACED = r"\p{Han}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_RUN = regex.compile(rf"[{_UNSPACED}]{{2,}}")
_WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}\p{{Hiragana}}]]{{2,}}")
_SPEAKER = regex.compile(r"^> ([^:\n]{2,40}): ", regex.MULTILINE)
_CAPITALISED_IN_SENTENCE = regex.compile(r"(?<=[\p{L},] )\p{Lu}[\p{L}\p{M}]{2,}")
_CASELESS = regex.compile(r"\p{Lo}")


def is_refusal(answer: str, material: str) -> bool:
    """Whether the answer declines, or has nothing to do with the material, which is quoted as it was sent."""
    if _OPENING.match(answer):
        return True
    return not (_shares_a_name(answer, material) or _shares_rare_words(answer, material))


def _shares_a_name(answer: str, material: str) -> bool:
    speakers = set(_SPEAKER.findall(material))
    if any(_CASELESS.match(speaker) and speaker in answer for speaker in speakers):
        return True
    words = set(_WORD.findall(material))
    shared = words.intersection(_WORD.findall(answer))
    names = set(_WORD.findall(" ".join(speakers)))
    names.update(_CAPITALISED_IN_SENTENCE.findall(f"{material}\n{answer}"))
    names.update(word for word in shared if not word.isalpha() and word.isalnum() and not word.isdigit())  # as R2D2
    # "The" of "The Innkeeper" is no name, which shows in that the material also has it in lower case.
    return any(name.islower() or name.lower() not in words for name in names & shared)


def _shares_rare_words(answer: str, material: str) -> bool:
    own, theirs = set(_rare_words(answer)), _rare_words(material)
    needed = min(len(theirs) // WORDS_PER_SHARED_WORD + 1, MOST_SHARED_WORDS)
    return len(own.intersection(theirs)) >= max(needed, len(own) * LEAST_SHARED_PART)


def _rare_words(text: str) -> list[str]:
    """The stems of long words. In a script without spaces, any two characters may be a word."""
    stems = [word[:STEM_LETTERS] for word in _WORD.findall(text.casefold()) if len(word) >= STEM_LETTERS]
    pairs = [run[start : start + 2] for run in _UNSPACED_RUN.findall(text) for start in range(len(run) - 1)]
    return stems + pairs
