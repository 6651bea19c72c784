import base64
import io

from PIL import Image

from bot.llm.request import ChatMessage, Request

STORY = (
    ChatMessage("system", "You are a bard."),
    ChatMessage("user", "Ann: Who is there?"),
    ChatMessage("assistant", "Only the wind."),
    ChatMessage("user", "Ann: I open the door."),
)


def _jpeg():
    file = io.BytesIO()
    Image.new("RGB", (32, 32), "red").save(file, "JPEG")
    return file.getvalue()


PICTURE = _jpeg()
PICTURE_BASE64 = base64.b64encode(PICTURE).decode()
SHOWING = (ChatMessage("user", "What is this?", pictures=[PICTURE]),)


def ask(model="openai/local", turns=STORY, max_tokens=100, temperature=None):
    return Request(model, turns, max_tokens, temperature)


class EnoughError(TimeoutError):
    """Raised by `on_text`. It is of a kind that could be mistaken for a stall."""


def stop_reading(_text):
    raise EnoughError
