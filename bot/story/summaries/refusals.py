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

# With any other opening, a refusal soon has a clause in which the model says "I can't", or says no to its task.
# A summary speaks neither of its writer nor of being one.
OPENING_CHARACTERS = 400
_OWN_INABILITY = """
    i (can['’]t|cannot|won['’]t|will not|must decline|have to decline|(do not|don['’]t) feel comfortable)
    | i(['’]m| am) (unable|not (able|going|comfortable|allowed|willing)) | (not|isn['’]t) something i
    | no (puedo|voy a) | je ne (peux|vais) | ich (kann|darf|werde) | (kann|darf|werde) ich | non posso | não posso
    | ik kan | kan ik | jag kan | kan jag | en voi | nie mogę | saya tidak (bisa|dapat) | tôi không thể
    | не (могу|буду|можу) | لا (يمكنني|أستطيع)
"""
_TASK = """
    summar(y|ies|i[sz]\\w+) | recap | (this|your) (request|content) | (content|usage|safety) (polic|guideline)\\w+
    | resumen | resumir\\w* | resumo | résumé | résumer | zusammen(zu)?(ge)?fass\\w+ | riassu\\w+ | samen(ge)?vat\\w+
    | streszcz\\w+ | podsumow\\w+ | переска\\w+ | резюм\\w+
"""
_DECLINING = """
    can['’]t | cannot | won['’]t | unable | (is|be) not | isn['’]t | not (be )?(possible|allowed|permitted|appropriate)
    | declined | violates? | (go|goes|is) against | inappropriate | no (es posible|se puede) | não (é possível|pode)
    | impossible | pas possible | ne peut | nicht | non (è possibile|può) | niet | nie (jest|można)
    | невозмож\\w+ | нельзя
"""
_UNSPACED_DECLINING = (
    "(无法|無法|不能|不会|不便).{0,12}(总结|總結|摘要|概括)|要約.{0,12}(ません|かねます)|요약.{0,12}(없|어렵)"
)


def _any_of(phrases: str) -> str:
    """A pattern for any phrase of a list whose items are set apart by ` | `."""
    return "(" + "|".join(phrase.strip() for phrase in phrases.split(" | ")) + ")"


_OPENING = regex.compile(rf"[\s*_]*({_any_of(_OPENINGS)}[\s,.!،]|{_UNSPACED_OPENINGS})", regex.IGNORECASE)
_DECLINING_CLAUSE = regex.compile(
    rf"\b{_any_of(_OWN_INABILITY)}\b|^(?=.*\b{_any_of(_TASK)}\b).*\b{_any_of(_DECLINING)}\b|{_UNSPACED_DECLINING}",
    regex.IGNORECASE,
)
_QUOTATION = regex.compile(r"""["“„«「『][^"“”»」』]*["“”»」』]?|(?<!\w)['‘].*?['’](?!\w)""")
_CLAUSE_END = regex.compile(r"[.,;:!?\n。，；：！？،]")

_UNSPACED = r"\p{Han}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_RUN = regex.compile(rf"[{_UNSPACED}]{{2,}}")
_WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}\p{{Hiragana}}]]{{2,}}")
_SPEAKER = regex.compile(r"^> ([^:\n]{2,40}): ", regex.MULTILINE)
_CAPITALISED_IN_SENTENCE = regex.compile(r"(?<=[\p{L},] )\p{Lu}[\p{L}\p{M}]{2,}")
_CASELESS = regex.compile(r"\p{Lo}")


def is_refusal(answer: str, material: str) -> bool:
    """Whether the answer declines, or has nothing to do with the material, which is quoted as it was sent."""
    if _OPENING.match(answer) or declines(answer, material):
        return True
    return not (_shares_a_name(answer, material) or _shares_rare_words(answer, material))


def declines(answer: str, material: str) -> bool:
    """Whether an early clause says no. What is quoted, or copied from the material, is a character's."""
    own_words = _QUOTATION.sub(",", answer[:OPENING_CHARACTERS])
    clauses = (clause.strip() for clause in _CLAUSE_END.split(own_words))
    return any(_DECLINING_CLAUSE.search(clause) and clause not in material for clause in clauses)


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
