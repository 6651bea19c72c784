"""Every way in which a member's words get stored. Each takes a session that Alice owns and shares with Bob."""

from bot.library.entries import Character, LoreEntry, Rule, World
from bot.library.formats.read import Imported
from bot.library.formats.story_file import Line, PinnedFact, Span, StoryFile, WrittenSheet
from bot.records import Actor, Kind, Persona, ReplyKind, Role, Scope, TableRole
from bot.story.messages import ReplyVersion
from bot.story.sessions.lifecycle import SessionOptions
from bot.story.transcript.incoming_post import Post
from tests.story.game import ALICE, BOB, SCOPE, actor
from tests.story.journals import edit, write

MARKER = "xylophagous"
WORDS = f"The {MARKER} beetle waits."
BOBS = "Bob tends the horses."
TRACES = {}


def trace(leave):
    TRACES[leave.__name__] = leave
    return leave


async def shared(game, scope=SCOPE):
    await game.add(Character(name="Mira", greetings=("Well met.",)), BOB, scope)
    session = await game.enter(await game.engine.sessions.new(actor(scope=scope), SessionOptions("Mira")))
    await game.play(session, BOBS, BOB)
    return session


async def latest(game, session):
    return (await game.engine.sessions.preview(session)).messages[-1]


async def chatter(game, session, posts=6):
    for number in range(posts):
        await game.play(session, f"Bob mends saddle number {number}, and then sweeps all of the yard.", BOB)


async def compact(game, model, session, summary):
    model.script.append(f"Bob: {summary}")  # one that names nobody is taken for a refusal
    await game.engine.background.compact(actor(BOB, session, moderator=True))
    await game.settled(session)


async def carry(game, model, session, recap):
    model.script.append(recap)
    return await game.enter(await game.engine.sessions.fresh(actor(BOB, session, moderator=True), carry=True))


async def edit_reply(game, session, text, member=ALICE):
    editor = actor(member, session, moderator=True)
    await game.engine.takes.edit(editor, await latest(game, session), text)


async def add_lore(game, world, lore, member=ALICE):
    def change(entry):
        return entry.model_copy(update={"entries": (*entry.entries, lore)})

    await game.engine.library_editor.edit(actor(member, admin=True), Kind.WORLD, world, change)


@trace
async def post(game, model, session):
    await game.play(session, WORDS + " And so on." * 1000)


@trace
async def edited_post(game, model, session):
    await game.engine.edits.edit(1, await game.play(session, WORDS), "Nothing.")
    await game.engine.edits.edit(1, await game.play(session, "Nothing."), WORDS)


@trace
async def proxied_post(game, model, session):
    await game.engine.posts.receive(1, Post(next(game.frontend.ids), session.thread, ALICE, MARKER, WORDS, webhook=5))


@trace
async def forked_post(game, model, session):
    await game.engine.pins.pin_message(actor(BOB, session), await game.play(session, WORDS))
    await game.enter(await game.engine.transfer.fork(actor(BOB, session)))


@trace
async def roll(game, model, session):
    async def show(text):
        return next(game.frontend.ids)

    await game.engine.players.set_persona(actor(ALICE, session), Persona(MARKER))
    await game.engine.posts.roll(actor(ALICE, session), "2d6", show)
    await game.engine.players.set_persona(actor(ALICE, session), None)
    await game.engine.players.delete_persona(actor(ALICE, session), MARKER)


@trace
async def purged_post(game, model, session):
    await game.engine.deletions.delete(1, [await game.play(session, WORDS)], restorable=True)


@trace
async def post_whose_reply_was_undone(game, model, session):
    await game.play(session, WORDS)
    await game.engine.takes.undo(actor(ALICE, session), ReplyVersion.of(await latest(game, session)))


@trace
async def imported_story(game, model, session):
    story_file = StoryFile(
        character=Character(name="Ash"),
        note=WORDS,
        secret=WORDS,
        chosen_title=MARKER,
        recap=WORDS,
        personas=(Persona(MARKER, WORDS),),
        pins=(PinnedFact(text=WORDS), PinnedFact(text=WORDS, line=1)),
        sheets=(WrittenSheet(subject=MARKER, text=WORDS),),
        chapters=(Span(first=0, last=0, summary=WORDS, edited=True),),
        lines=(
            Line(role=Role.PLAYER, speaker=MARKER, text=WORDS, hidden=True),
            Line(role=Role.CHARACTER, speaker="Ash", text="Oh.", other_takes=(WORDS,)),
        ),
    )
    await game.play(await game.enter(await game.engine.transfer.import_story(actor(), story_file)), BOBS, BOB)


@trace
async def personas(game, model, session):
    await game.engine.players.set_persona(actor(), Persona(MARKER, WORDS))
    await game.engine.players.set_persona(actor(ALICE, session), Persona(MARKER, WORDS))
    await game.engine.transfer.fork(actor(BOB, session))


@trace
async def display_name(game, model, session):
    await game.engine.sessions.new(Actor(ALICE, MARKER, SCOPE), SessionOptions("Mira"))
    bobs = await game.start(owner=BOB)
    await game.engine.players.remove(actor(BOB, bobs), ALICE, MARKER)


@trace
async def pins(game, model, session):
    await game.engine.pins.pin(actor(ALICE, session), WORDS)
    await game.engine.pins.pin(actor(moderator=True), WORDS, channel_wide=True)


@trace
async def carried_recap_and_pin(game, model, session):
    await game.engine.pins.pin_message(actor(BOB, session), await game.play(session, WORDS))
    await carry(game, model, await carry(game, model, session, WORDS), WORDS)


@trace
async def note(game, model, session):
    await game.engine.setups.adjust(actor(ALICE, session), note=WORDS)
    await game.engine.transfer.fork(actor(BOB, session))


@trace
async def narration_and_figure(game, model, session):
    await game.engine.players.add(actor(ALICE, session), ALICE, "Alice", TableRole.GAME_MASTER)
    await game.play(session, WORDS)
    await game.engine.posts.receive(1, Post(next(game.frontend.ids), session.thread, ALICE, MARKER, WORDS, webhook=5))


@trace
async def secret(game, model, session):
    await game.engine.players.add(actor(ALICE, session), BOB, "Bob", TableRole.GAME_MASTER)
    await game.engine.secrets.set(actor(ALICE, session), WORDS)
    await game.engine.transfer.fork(actor(BOB, session))


@trace
async def title(game, model, session):
    await game.engine.titles.choose(actor(ALICE, session), MARKER)
    await game.engine.transfer.fork(actor(BOB, session))
    bobs = await game.start(owner=BOB)
    await game.engine.titles.thread_renamed(1, bobs.thread, next(game.frontend.ids), ALICE, MARKER)


@trace
async def summary(game, model, session):
    await game.play(session, WORDS)
    await chatter(game, session, 4)
    await compact(game, model, session, WORDS)
    await game.settled(await game.engine.transfer.fork(actor(BOB, session)))


@trace
async def edited_summary(game, model, session):
    await chatter(game, session, 5)
    await compact(game, model, session, "Saddles.")
    await edit(game, session, WORDS)
    await game.settled(await game.engine.transfer.fork(actor(BOB, session)))
    await carry(game, model, session, f"Bob mends saddles. {WORDS}")


@trace
async def summary_that_another_member_edited(game, model, session):
    post = await game.play(session, WORDS)
    await chatter(game, session, 4)
    await compact(game, model, session, WORDS)
    await edit(game, session, f"As Alice said: {WORDS}", member=BOB)
    await game.engine.transfer.fork(actor(BOB, session))
    await game.engine.deletions.delete(1, [post])
    await game.settled(session)


@trace
async def sheet(game, model, session):
    await write(game, session, MARKER, WORDS)
    await game.engine.transfer.fork(actor(BOB, session))
    await carry(game, model, session, f"Mira watches. {BOBS}")


@trace
async def sheet_that_another_member_reworded(game, model, session):
    await write(game, session, "beetle", WORDS)
    await write(game, session, "beetle", f"{WORDS} It is green.", BOB, reworded=True, moderator=True)
    await game.engine.transfer.fork(actor(BOB, session))


@trace
async def edited_reply(game, model, session):
    await game.play(session, "Go on.", BOB)
    await edit_reply(game, session, WORDS)
    await game.engine.pins.pin_message(actor(BOB, session), (await latest(game, session)).id)
    await game.engine.transfer.fork(actor(BOB, session))
    await carry(game, model, session, WORDS)


@trace
async def edit_in_a_take_that_was_passed_over(game, model, session):
    await edit_reply(game, session, WORDS)
    await game.engine.replies.rewrite(
        actor(BOB, session), ReplyKind.REROLL, ReplyVersion.of(await latest(game, session))
    )
    await game.settled(session)
    await edit_reply(game, session, "Bob's version.", BOB)
    await game.engine.takes.undo(actor(ALICE, session), ReplyVersion.of(await latest(game, session)))


@trace
async def library_entries(game, model, session):
    alice = actor(scope=Scope(1, 9))
    world = World(name=MARKER, lore=WORDS, entries=(LoreEntry(content=WORDS),))
    for entry in (Character(name=MARKER), world, Rule(name=MARKER, prompt=WORDS)):
        await game.engine.library_editor.add(alice, Imported(entry, WORDS.encode(), alias=MARKER))
        await game.engine.setups.select(alice, entry.kind, MARKER)
    await game.play(await game.enter(await game.engine.sessions.new(alice, SessionOptions())), WORDS)


@trace
async def lore_added_as_an_admin(game, model, session):
    await game.add(World(name="Vale", lore="A green vale."), BOB)
    await game.engine.setups.select(actor(ALICE, session), Kind.WORLD, "Vale")
    await add_lore(game, "Vale", LoreEntry(content=WORDS, title=MARKER, keys=(MARKER,)))


@trace
async def entry_edited_as_an_admin(game, model, session):
    changes = {"name": f"Mira the {MARKER}", "description": WORDS, "greetings": ("Well met.", WORDS)}
    await game.engine.library_editor.edit(
        actor(admin=True), Kind.CHARACTER, "Mira", lambda entry: entry.model_copy(update=changes)
    )


@trace
async def entry_that_an_admin_overwrote(game, model, session):
    hers = Imported(Character(name="Ash", description=WORDS), WORDS.encode(), alias=MARKER)
    await game.engine.library_editor.add(actor(), hers)
    await game.engine.library_editor.add(actor(), Imported(Rule(name="Terse", prompt=WORDS)))
    await game.add(Character(name="Ash"), BOB)


@trace
async def intro(game, model, session):
    async def show(text):
        return next(game.frontend.ids)

    await game.add(Character(name="Bram"), BOB)
    await game.engine.cast.add(actor(ALICE, session), "Bram", show, intro=WORDS)
    await game.engine.transfer.fork(actor(BOB, session))
