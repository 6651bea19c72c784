"""Commands that steer and change the story's turns. Most are buttons in Discord."""

from bot.cli.terminal.command import CommandGroup, split_options, turn_number
from bot.cli.terminal.game import Game
from bot.errors import NotFoundError
from bot.records import Message, ReplyKind, Role
from bot.text import excerpt

HISTORY_TURNS = 20
HISTORY_LENGTH = 150  # characters of each

group = CommandGroup("Playing")


@group.command("/go", "[DIRECTION] [character:NAME]")
async def go(game: Game, text: str) -> None:
    """A reply without a post."""
    direction, options = split_options(text, "character")
    await game.engine.replies.go(game.actor, direction, options.get("character"))


@group.command("/reroll", "[DIRECTION]")
async def reroll(game: Game, direction: str) -> None:
    """Another take of the last reply."""
    await game.engine.replies.reroll(game.actor, direction)


@group.command("/previous")
async def previous_take(game: Game) -> None:
    """The take before this one."""
    await game.engine.takes.switch(game.actor, await game.latest_reply(), step=-1)


@group.command("/next")
async def next_take(game: Game) -> None:
    """The take after this one."""
    await game.engine.takes.switch(game.actor, await game.latest_reply(), step=1)


@group.command("/continue")
async def continue_reply(game: Game) -> None:
    """Make the last reply go on."""
    await game.engine.replies.rewrite(game.actor, ReplyKind.CONTINUE, await game.latest_reply())


@group.command("/undo")
async def undo(game: Game) -> None:
    """Withdraw the last reply."""
    version = await game.latest_reply()
    await game.engine.takes.undo(game.actor, version)
    game.undone_reply = version.message


@group.command("/redo")
async def redo(game: Game) -> None:
    """Bring it back."""
    if not game.undone_reply:
        raise NotFoundError("No reply has been undone.")
    await game.engine.takes.redo(game.actor, game.undone_reply)


@group.command("/edit", "[#TURN] [TEXT]")
async def edit(game: Game, text: str) -> None:
    """Rewrite the last reply, or that turn."""
    first_word, _, rest = text.partition(" ")
    if first_word.startswith("#") and first_word[1:].isdecimal():
        message = await game.engine.edits.editable(game.actor, turn_number(first_word))
        text = rest
    else:
        message = await game.engine.takes.editable(game.actor, await game.latest_reply())

    text = text.strip() or await _ask_for_new_text(game, message)
    if text == message.text:
        game.display.note("Nothing was changed.")
        return
    if message.role is Role.CHARACTER:
        await game.engine.takes.edit(game.actor, message, text)
    else:
        await game.engine.edits.edit_own_post(game.actor, message.id, text)
    game.display.note("Edited. The story remembers only the new text.")


@group.command("/history", "[WORDS]")
async def history(game: Game, words: str) -> None:
    """The latest turns, or those with these words, and their numbers."""
    found = await game.engine.inspection.messages_containing(game.actor, words, HISTORY_TURNS)
    turns = sorted((source.passage for source in found), key=lambda turn: turn.key)
    rows = [(f"#{turn.key}", turn.speaker, excerpt(turn.text, HISTORY_LENGTH)) for turn in turns]
    game.display.table(rows, empty="No turn matches.")


@group.command("/roll", "DICE")
async def roll(game: Game, dice: str) -> None:
    """Roll, as in 2d6+1."""
    await game.engine.posts.roll(game.actor, dice, game.show_line)


async def _ask_for_new_text(game: Game, message: Message) -> str:
    """Let the player change the text in place. If they give up, it stays as it was."""
    edited = await game.keyboard.edit(message.text)
    return message.text if edited is None else edited
