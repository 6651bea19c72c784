"""How a story looks in the terminal."""

from rich.text import Text

from bot.cli.display import Display, plain
from bot.records import Message, Role

NAME_STYLES = {Role.CHARACTER: "bold magenta", Role.PLAYER: "bold cyan", Role.FIGURE: "bold green"}
# An open quote or asterisk is styled to the end of its line, so that text keeps its look while more arrives.
SPEECH = r'["“][^"”\n]*["”]?'
ACTION = r"\*+[^*\s][^*\n]*\**"


def styled(text: str) -> Text:
    """Colour speech and italicise actions. Every character stays, asterisks included."""
    result = plain(text)
    result.highlight_regex(SPEECH, "yellow")
    result.highlight_regex(ACTION, "italic")
    return result


def show_message(display: Display, message: Message) -> None:
    if message.speaker:
        display.say(message.speaker, NAME_STYLES.get(message.role, ""))
    display.prose(styled(message.shown_text))
    display.say()
