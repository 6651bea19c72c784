import pytest

from bot.story.replies.speaker_filter import SpeakerFilter
from bot.story.replies.text import joined, with_names

OTHERS = ["Kestrel", "Tobin Reed", "Brother Odo", "Vesper | Moths", "Jay 🐦", "Lord of Time", "李雪梅", "İpek"]


def stream(text, own=("Nettle Reed",)):
    """Every text that is shown as the reply arrives letter by letter, and whether it was cut."""
    speaker_filter, shown = SpeakerFilter(own, OTHERS), []
    for end in range(1, len(text) + 2):
        finished = end > len(text)
        named = with_names(text[:end], char="Nettle", user="Tobin Reed", finished=finished)
        heard, is_cut = speaker_filter.apply(named, finished=finished)
        shown.append(heard)
        if is_cut:
            break
    return shown, is_cut


@pytest.mark.parametrize(
    "text",
    [
        "The fight ends.\n\nKestrel: 9/22 HP\n\nWhat now?",
        "A bee stings.\n\n**Party**\nTobin Reed: 7/10 HP\nNettle: 9/10 HP\n\nThe swarm turns.",
        "Roll!\n\nKestrel: 17\nGoblin: 12\nOdo: 4 (surprised)\n\nThe goblin snarls.",
        "Order:\n1. Kestrel: first to act.\n- Odo: last.",
        "The note reads:\n```\nKestrel: I was here.\n```\nIt is torn.",
        "**Kestrel:** your arrow hits.\n**Odo:** The blow misses you. What do you do?",
        "Dust falls.\nKestrel: You see a door.",
        "Dust falls.\nKestrel: *poisoned*\nOdo: Unconscious.",
        "Dust falls.\n\nKestrel: by the door\nGoblin: on the stairs",
        "**Kestrel:** You are knocked down.",
        "Night falls.\n\nKestrel: make a Wisdom saving throw.\n\nThe mist thickens.",
        "Steel rings.\nOdo: Roll for initiative!\n**Kestrel:** Give me a Stealth check.",
        "### Packs\nKestrel: a rope",
        "Dust falls.\n**Kestrel:**\n- a rope\n- a lamp",
        "Nettle: 9/10 HP\nKestrel: HP 3, AC 15.",
        "战斗结束。\n李雪梅：生命 9/22\n然后呢？",
        "Dust falls.\nMoths: They circle the lamp.\nBrother: Come in.\nTime: It is late.\nReed: Either of us.",
    ],
)
def test_what_is_said_about_a_player_or_to_them_stays_whole(text):
    shown, is_cut = stream(text)
    assert (shown[-1], is_cut) == (text, False)


@pytest.mark.parametrize(
    "line",
    [
        "Tobin: I go home.",
        "Odo: Peace be with you.",
        'Vesper: "Hello."',
        "Vesper | Moths: *waves*",
        "Jay: hello there",
        "Odo: Make way for the abbot!",
        "İpek: Good night.",
        "Tobin: You must be the beekeeper.",
        "**Tobin:** Thank you.",
        "Kestrel: Dead men tell no tales.",
        "**Kestrel:** Here are 3 coins.",
        "Kestrel (softly): You are a liar!",
        "Kestrel: Only 9/22 HP, so I run.",
        "Kestrel:\nDraws a sword.",
        "{{user}}: Good night.",
        "李雪梅：好的。",
    ],
)
@pytest.mark.parametrize("rest", ["", "\nNettle: Farewell."])
def test_a_players_speech_or_action_is_cut_and_never_shown(line, rest):
    shown, is_cut = stream(f"Nettle: Nettle hums.\n{line}{rest}")
    assert (shown[-1], is_cut) == ("Nettle hums.", True)
    assert all("Nettle hums.".startswith(text) for text in shown)


def test_speech_after_a_fence_or_a_panel_is_cut():
    kept = "```\nKestrel: 9\n```\nKestrel: 9/22 HP"
    assert stream(f"{kept}\nKestrel: Ouch, that hurt.")[0][-1] == kept


def test_names_are_filled_in_before_they_are_shown():
    shown, _ = stream("{{Char}} smiles at {{user}}.")
    assert shown[-1] == "Nettle smiles at Tobin Reed."
    assert "{" not in "".join(shown)


@pytest.mark.parametrize(
    ("text", "gap", "continuation"),
    [
        ("她慢慢地走向那个旧的", "", "蜂箱。"),
        ("彼女は、", "", "Nettleを見た。"),
        ("그녀는 오래된", " ", "벌통으로 갔다."),
        ("She walks to the", " ", "hive."),
        ("She walks", "", ", and hums."),
        ("She walks.", "\n\n", "It rains."),
    ],
)
def test_a_continuation_is_joined_as_its_script_is_written(text, gap, continuation):
    assert joined(text, continuation) == text + gap + continuation
