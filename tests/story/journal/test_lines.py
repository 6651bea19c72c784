import pytest

from bot.llm.tokens import count_tokens
from bot.records import DerivedKind, DerivedText, JournalLine, Message, Role, Sheet
from bot.story.journal.lines import read_answer
from bot.story.journal.strikes import strike_of, without_struck
from bot.story.journal.subjects import by_subject, relevant, within_budget

CHAPTER = [
    Message(11, Role.PLAYER, "Alice", "I hand Mira the brass key."),
    Message(12, Role.CHARACTER, "Mira", "I promise to pay forty crowns by spring."),
    Message(15, Role.PLAYER, "Will", "It rains."),
]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("brass key | Mira has it | 1", ("brass key", "Mira has it", 11)),
        ("3. **The brass keys** | Mira has them | line 1.", ("The brass keys", "Mira has them", 11)),
        ("| 7 | Mira | owes forty crowns | 2 |", ("Mira", "owes forty crowns", 12)),
        ("- Mira | will pay forty crowns by spring | 1", ("Mira", "will pay forty crowns by spring", 12)),
        ("Will | is wet | 3", ("Will", "is wet", 15)),
    ],
)
def test_a_line_is_read_leniently_and_its_citation_checked(answer, expected):
    assert read_answer(answer, CHAPTER) == [JournalLine(*expected)]


@pytest.mark.parametrize(
    "bad",
    ["Here are the facts:", "dragon | sleeps | 1", "Mira | is kind | 4", "Mira | is kind", "subject | fact | number"],
)
def test_a_bad_line_is_dropped_alone(bad):
    assert [line.fact for line in read_answer(f"{bad}\nMira | holds the key | 1", CHAPTER)] == ["holds the key"]


def test_a_struck_line_stays_out_in_any_wording_and_spares_its_neighbours():
    wrong, right = JournalLine("Mira", "is a thief", 11), JournalLine("Mira", "holds the key", 11)
    later = JournalLine("Mira", "owes crowns", 12)
    read_again = [JournalLine("mira", "steals things", 11), JournalLine("Mira", "Is a thief.", 12), right, later]

    chapter = DerivedText(DerivedKind.JOURNAL, first=11, last=15)
    assert without_struck(chapter, read_again, [strike_of(wrong, [wrong, right, later])]) == [right, later]


def shown(lines, sheets=(), exchange="Where is the key?", budget=600):
    return within_budget(relevant(by_subject(lines, sheets).values(), ["Alice Reed"], exchange), budget)


def test_the_prompt_gets_the_players_and_what_is_named_with_a_sheet_before_later_lines():
    lines = [
        JournalLine("The brass key", "is Mira's", 1),
        JournalLine("Alice", "has 32 crowns", 2),
        JournalLine("ferry", "leaves at dawn", 3),
        JournalLine("brass key", "is Bram's", 6),
        JournalLine("Alice", "is hurt", 7),
    ]
    sheet = Sheet("alice", "Alice", "5 crowns.", author=1, since=4)

    assert shown(lines, [sheet]) == "Alice: 5 crowns.\n- is hurt\nThe brass key:\n- is Mira's\n- is Bram's"


def test_subjects_share_the_budget_and_keep_their_newest_lines():
    lines = [JournalLine("Alice", f"walked mile {number}", number) for number in range(1, 500)]

    text = shown([JournalLine("key", "is lost", 1), *lines], budget=100)

    assert count_tokens(text) <= 100
    assert text.endswith("- walked mile 499\nkey:\n- is lost")
