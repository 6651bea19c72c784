from bot.llm.request import Request, Turn

STORY = (
    Turn("system", "You are a bard."),
    Turn("user", "Ann: Who is there?"),
    Turn("assistant", "Only the wind."),
    Turn("user", "Ann: I open the door."),
)


def ask(model="openai/local", turns=STORY, max_tokens=100, temperature=None):
    return Request(model, turns, max_tokens, temperature)


class EnoughError(TimeoutError):
    """Raised by `on_text`. It is of a kind that could be mistaken for a stall."""


def stop_reading(_text):
    raise EnoughError
