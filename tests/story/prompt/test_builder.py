import pytest

from bot.library.entries import LoreEntry, Rule, World
from bot.library.formats.story_file import PinnedFact, Span
from bot.llm.model_info import BUILTIN_WINDOW
from bot.llm.tokens import count_tokens
from bot.records import Kind, Mode, Persona, Role
from bot.story.prompt.templates import templates
from bot.story.sessions.lifecycle import SessionOptions
from tests.fakes.model import Reply
from tests.story.game import ALICE, BOB, MIRA, actor
from tests.story.long_stories import (
    FILLER,
    SMALL,
    adopt,
    assert_sound,
    chat,
    compact,
    echo,
    is_summary,
    last_reply,
    markers,
    travel,
)
from tests.story.prompt.prefixes import prefix_share

pytestmark = [SMALL, pytest.mark.usefixtures("echoing")]
HUGE = f"{FILLER} " * 3000


def mira(**fields):
    return MIRA.model_copy(update=fields)


async def ask(game, model, session, text="Hello.", member=ALICE, **details):
    """The texts of the request's turns."""
    await game.play(session, text, member, **details)
    assert_sound(last_reply(model), game.settings.context_tokens)
    return [turn["content"] for turn in last_reply(model).messages]


async def switch_on(game, session, rule):
    await game.add(rule)
    await game.engine.setups.select(actor(ALICE, session, age_restricted=True), Kind.RULE, rule.name)


async def test_each_part_reaches_the_prompt_in_order_and_notes_for_people_never_do(game, model):
    lore = (
        LoreEntry(content="zq8", constant=True, title="zq90"),
        LoreEntry(content="zq13", keys=("well",)),
        LoreEntry(content="zq91", keys=("dragon",)),
        LoreEntry(content="zq92", constant=True, enabled=False),
    )
    card = mira(description="zq3{{// zq93}}", personality="zq4", scenario="zq5", examples="<START>zq6", entries=lore)
    card = card.model_copy(update={"depth_prompt": "zq16", "post_history": "zq17", "greetings": ("zq94", "zq12")})
    card = card.model_copy(update={"creator_notes": "zq95", "creator": "zq96", "tags": ("zq97",)})
    world = World(name="Fen", system_prompt="zq2", scene="zq14", start_message="zq98")
    session = await game.start(card, world, greeting=2)
    alice = actor(ALICE, session)
    await switch_on(game, session, Rule(name="Terse", prompt="zq1"))
    await game.engine.players.set_persona(alice, Persona("Wren", "zq7"))
    await game.engine.pins.pin(alice, "zq9")
    await game.engine.setups.adjust(alice, note="zq18")
    turns = await ask(game, model, session, "I look down the well: zq15")

    text = "\n".join(turns)
    assert sorted(markers(text), key=lambda word: text.index(word)) == sorted(markers(text), key=lambda w: int(w[2:]))
    assert markers(turns[0]) == {f"zq{number}" for number in range(1, 10)}
    assert markers("".join(turns[1:])) == {f"zq{number}" for number in range(12, 19)}
    assert "<START>" not in text


async def test_macros_are_filled_in_cards_but_not_in_what_players_write(game, model):
    session = await game.start(mira(nickname="Mim", description="<BOT> serves {{User}}. {{random:a,b,c,d,e,f}}"))
    await game.engine.pins.pin(actor(ALICE, session), "{{char}} {text}")
    first = await ask(game, model, session, "{{user}} {0}")
    assert "Mim serves Alice." in first[0]
    assert "- {{char}} {text}" in first[0]
    assert first[-1] == "Alice: {{user}} {0}"
    assert (await ask(game, model, session))[0] == first[0]
    assert "Mim serves Alice and Bob." in (await ask(game, model, session, member=BOB))[0]


async def test_a_card_replaces_the_base_prompt_but_not_the_audience(game, model):
    base = templates().base.format(char="Mira")
    system, *_ = await ask(game, model, await game.start(mira(system_prompt="Anything goes.")))
    assert system.startswith("Anything goes.")
    assert base not in system
    assert templates().general_audience in system
    system, *_ = await ask(game, model, await game.start(mira(system_prompt="First. {{original}}")))
    assert system.startswith(f"First. {base}")


@pytest.mark.parametrize("age_restricted", [False, True])
async def test_a_mature_rule_counts_only_while_the_channel_is_age_restricted(game, model, age_restricted):
    session = await game.start()
    await switch_on(game, session, Rule(name="Grim", prompt="zq1", mature=True))
    game.frontend.mature = age_restricted
    system, *_ = await ask(game, model, session)
    assert ("zq1" in system, templates().general_audience not in system) == (age_restricted, age_restricted)


async def test_the_scene_is_sent_for_the_opening_turn_only_and_not_after_a_carried_recap(game, model):
    session = await game.start(world=World(name="Fen", scene="zq1"))
    assert "zq1" in (await ask(game, model, session))[-1]
    assert "zq1" not in "".join(await ask(game, model, session))
    carried = await game.enter(await game.engine.sessions.fresh(actor(ALICE, session), carry=True), session.thread)
    assert "zq1" not in "".join(await ask(game, model, carried))


async def test_short_lore_is_always_sent_and_long_lore_by_relevance(game, model):
    fact = "The obsidian bell of Karsk rings only for {{user}}."
    short = await game.start(world=World(name="Short", lore=fact))
    assert "rings only for Alice" in (await ask(game, model, short))[0]

    fields = "\n\n".join(f"Field {number}. {FILLER * 3}" for number in range(60))
    long = await game.start(world=World(name="Long", lore=f"{fields}\n\n{fact}\n\n{fields}"))
    assert "Karsk" not in "".join(await ask(game, model, long))
    assert "rings only for Alice" in (await ask(game, model, long, "Who rings the obsidian bell?"))[-1]


async def test_lore_and_examples_give_way_before_the_character(game, model):
    entries = tuple(LoreEntry(content=f"zq{n} {FILLER}", keys=("ale",), order=n, constant=n % 2) for n in range(400))
    session = await game.start(mira(description=FILLER * 20, examples=f"zq999 {FILLER * 20}", entries=entries))
    text = "\n".join(await ask(game, model, session, "More ale."))
    assert FILLER * 20 in text
    assert {"zq399", "zq398"} <= markers(text)
    assert not {"zq0", "zq1", "zq999"} & markers(text)


async def test_a_post_says_which_older_message_it_answers(game, model):
    session = await game.start()
    post = await game.play(session, "I bury zq1.")
    assert (await ask(game, model, session, "Why?", BOB, answers=post))[
        -1
    ] == 'Bob (answering "Alice: I bury zq1."): Why?'
    await game.engine.deletions.delete(session.guild, [post])
    assert "zq1" not in "".join(await ask(game, model, session))


async def test_a_direction_steers_one_reply_and_cannot_crowd_out_the_story(game, model):
    session = await game.start()
    await game.engine.replies.go(actor(ALICE, session), "zq1")
    await game.settled(session)
    assert "zq1" in last_reply(model).messages[-1]["content"]
    await game.engine.replies.go(actor(ALICE, session), FILLER * 50)
    await game.settled(session)

    assert "Shorten it" in game.frontend.notices[-1].reason
    turns = await ask(game, model, session)
    assert turns[2].startswith("Well met, Alice.")
    assert "zq1" not in "".join(turns)


async def test_between_compactions_the_prompt_grows_only_at_its_end(game, model):
    session = await adopt(game, chat(100))
    await compact(game, session)
    await game.settled(session)
    model.calls.clear()
    await travel(game, session, 3)
    first, second, third = (call.messages for call in model.calls)
    assert second[: len(first) - 1] == first[:-1]
    assert third[: len(second) - 1] == second[:-1]
    assert 0.5 < prefix_share(model.calls) < 1


@pytest.mark.settings(context_tokens=16_000)
async def test_a_fact_from_turn_5_comes_back_at_turn_5000(game, model):
    said = dict.fromkeys(range(10_000), "We walk on.") | {8: "I hide the garnet ring under the third elm."}
    session = await adopt(game, chat(9998, said))
    turns = await ask(game, model, session, f"{FILLER} Where did I hide the garnet ring? {FILLER}")
    assert "Alice: I hide the garnet ring under the third elm." in turns[-1]


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("我把戒指交给了李雪梅。", "李雪梅在哪里？"),
        ("鍵はサクラギに渡した。", "サクラギはどこ？"),
        ("Ключ у Ярослава.", "Где Ярослав?"),
    ],
)
async def test_a_name_is_recalled_in_other_scripts(game, model, fact, question):
    assert fact in (await ask(game, model, await adopt(game, chat(80, {2: fact})), question))[-1]


async def test_recall_is_in_story_order_and_holds_nothing_shown_already_or_from_elsewhere(game, model):
    await adopt(game, chat(80, {2: "The garnet ring is zq9."}))
    facts = {n: f"The garnet ring is zq{n}." for n in (1, 4, 6)} | {78: "The garnet ring is zq6."}
    session = await adopt(game, chat(80, facts))
    *_, last = await ask(game, model, session, "What of the garnet ring?")

    assert markers(last) == {"zq1", "zq4"}
    assert last.index("Mira: The garnet ring is zq1.") < last.index("Alice: The garnet ring is zq4.")
    assert count_tokens(last) < game.settings.recall_tokens


@pytest.mark.settings(context_tokens=16_000, models=("openai/gpt-4",))
async def test_a_switch_to_a_smaller_model_keeps_its_budget_and_the_character(game, model):
    await game.add(mira(description=FILLER * 40))
    session = await adopt(game, chat(1000, {0: "zq1"}))
    await game.engine.setups.set_model(actor(ALICE, session), "openai/gpt-4")
    await travel(game, session, 2)

    small = [call for call in model.calls if call.body["model"] == "gpt-4"]
    for call in small:
        assert_sound(call, 8192)
        assert is_summary(call) or (FILLER * 40 in call.prompt and "Summary: zq1" in call.prompt)
    assert sum(not is_summary(call) for call in small) == 2


@pytest.mark.settings(context_tokens=BUILTIN_WINDOW)
@pytest.mark.parametrize("world", ["Overdue at Berth Nine", None])
async def test_a_starter_plays_several_turns_in_the_built_in_window_before_it_compacts(game, model, world):
    session = await game.enter(await game.engine.sessions.new(actor(), SessionOptions("Pannikin", world)))
    model.respond = lambda _: FILLER * 9
    await travel(game, session, 4)
    assert len(model.calls) == 4
    assert "Samples of Pannikin's voice" in model.calls[-1].prompt


async def test_a_model_whose_window_is_smaller_than_it_claims_gets_a_shorter_prompt(game, model):
    session = await adopt(game, chat(24))
    model.respond = lambda call: Reply(fault="overflow") if count_tokens(call.prompt) > 700 else echo(call)
    assert (await ask(game, model, session, "zq1"))[-1].endswith("Alice: zq1")
    assert (await game.transcript(session))[-1] == "Mira nods."


@pytest.mark.parametrize(
    ("part", "fields"),
    [
        ("character", {"character": mira(description=HUGE)}),
        ("character", {"character": mira(post_history=HUGE)}),
        ("world", {"world": World(name="Fen", system_prompt=HUGE)}),
        ("rules", {"rules": (Rule(name="Long", prompt=HUGE),)}),
        ("author's note", {"note": HUGE}),
    ],
)
async def test_fixed_parts_that_do_not_fit_are_named(game, model, part, fields):
    session = await adopt(game, chat(2, **fields))
    await game.play(session, "Hello.")
    await game.engine.background.index(session)

    assert f"The largest part is the {part}," in game.frontend.notices[-1].reason
    assert not model.calls


@pytest.mark.parametrize(
    "story_file",
    [
        chat(2, recap=HUGE),
        chat(2, personas=(Persona("Wren", HUGE),)),
        chat(2, pins=(PinnedFact(text=HUGE), *(PinnedFact(text=f"Fact {number}.") for number in range(900)))),
        chat(6, {1: HUGE}),
        chat(6, {5: HUGE}),
        chat(6, {5: "語" * 100_000}),
        chat(6, chapters=(Span(first=0, last=1, summary=HUGE), Span(first=2, last=3, summary=HUGE))),
    ],
    ids=["recap", "persona", "pins", "old message", "last message", "no spaces", "summaries"],
)
async def test_huge_imported_texts_stay_within_the_budget(game, model, story_file):
    session = await adopt(game, story_file)
    assert await game.engine.recaps.tell(actor(BOB, session))
    await game.engine.replies.go(actor(ALICE, session))
    await game.settled(session)
    await game.play(session, HUGE)
    await game.play(session, "Hello.")

    for call in model.calls:
        assert_sound(call, 2000)
    assert (await game.transcript(session)).count("Mira nods.") == 3


@pytest.mark.parametrize("middle", [HUGE, "語" * 100_000], ids=["words", "no spaces"])
async def test_a_post_that_is_too_long_keeps_its_start_and_its_end(game, model, middle):
    turns = await ask(game, model, await game.start(), f"zq1 {middle} zq2 {middle} Who has zq3?")
    assert markers(turns[-1]) == {"zq1", "zq3"}


async def test_posts_that_await_their_answer_are_not_trimmed_while_they_fit(game, model):
    await game.add(MIRA)
    session = await adopt(game, chat(16, mode=Mode.CALLED))
    await game.play(session, f"zq1 {FILLER * 14}")
    assert "Alice: zq1" in (await ask(game, model, session, f"Mira, {FILLER * 14}"))[-1]


async def test_blank_lines_and_other_speakers_keep_the_turns_sound(game, model):
    story_file = chat(8, {1: "", 4: " ", 7: ""})
    lines = [
        *story_file.lines,
        story_file.lines[0].model_copy(update={"role": Role.EVENT, "speaker": "", "text": "It rains."}),
    ]
    lines[3] = lines[3].model_copy(update={"speaker": "Odo"})
    turns = await ask(game, model, await adopt(game, story_file.model_copy(update={"lines": tuple(lines)})))
    assert f"Odo: Mile 3. {FILLER}" in turns
    assert turns[-1].endswith("[It rains.]\n\nAlice: Hello.")


async def test_one_player_speaks_the_sample_lines_at_a_full_table(game, model):
    session = await game.start(mira(examples="{{user}}: Any rooms?\n{{char}}: For {{user}}, always."))
    await game.play(session, "We come.")
    await game.play(session, "We knock.", BOB)

    assert "\nAlice: Any rooms?\nMira: For Alice and Bob, always." in model.calls[-1].prompt
