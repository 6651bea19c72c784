"""The keyboard of a real terminal: line editing, history and completion."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.filters import Condition
from prompt_toolkit.input.typeahead import clear_typeahead, store_typeahead
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.keys import Keys
from prompt_toolkit.patch_stdout import patch_stdout

from bot.cli.stdin import Keyboard


class _CtrlCError(Exception):
    """Ctrl-C was pressed at the prompt. KeyboardInterrupt would end the event loop."""


class LineEditor(Keyboard):
    """Reads from a person, with prompt_toolkit."""

    is_person = True

    def __init__(self, completions: Sequence[str] = ()) -> None:
        self._turns = PromptSession[str](
            [("bold ansicyan", "> ")],
            completer=WordCompleter(list(completions), ignore_case=True, sentence=True),
            complete_while_typing=Condition(lambda: self._turns.default_buffer.text.startswith("/")),
            reserve_space_for_menu=5,
            interrupt_exception=_CtrlCError,
        )

    async def read(self, prompt: str, *, secret: bool = False) -> str | None:
        """Ask a question. Ctrl-C and Ctrl-D both decline to answer."""
        try:
            return await _ask(PromptSession(prompt, interrupt_exception=EOFError), is_password=secret)
        except EOFError:
            return None

    async def read_turn(self) -> str | None:
        """One Ctrl-C drops the line, as it may have been meant for a reply that has just ended. A second leaves."""
        placeholder = ""
        while True:
            try:
                return await _ask(self._turns, placeholder=[("ansibrightblack", placeholder)])
            except EOFError:
                return None
            except _CtrlCError:
                if placeholder and not self._turns.default_buffer.text:
                    return None
                placeholder = "Press Ctrl-C again to leave."

    async def edit(self, text: str) -> str | None:
        keys = KeyBindings()
        keys.add("enter")(lambda press: press.current_buffer.validate_and_handle())
        keys.add("escape", "enter")(lambda press: press.current_buffer.insert_text("\n"))
        print("Enter saves, Alt-Enter starts a new line, and Ctrl-C cancels.")
        try:
            return await _ask(
                PromptSession(multiline=True, key_bindings=keys, interrupt_exception=EOFError), default=text
            )
        except EOFError:
            return None

    @contextmanager
    def catching_ctrl_c(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """Other keys are not echoed into the reply, but kept for the next prompt."""
        keys = self._turns.input

        def on_keys() -> None:
            pressed = keys.read_keys()
            store_typeahead(keys, pressed)
            if any(press.key == Keys.ControlC for press in pressed):
                clear_typeahead(keys)
                interrupt()

        with keys.raw_mode(), keys.attach(on_keys):
            yield


async def _ask(session: PromptSession[str], **options: Any) -> str:
    with patch_stdout(raw=True):  # what is printed meanwhile goes above the prompt
        return (await session.prompt_async(handle_sigint=False, set_exception_handler=False, **options)).strip()
