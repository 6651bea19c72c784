"""The first run on a terminal: a few questions, whose answers go into `.env`."""

import os
import re

from bot.cli.environment import ENV_FILE, save_to_env_file
from bot.cli.line_editor import LineEditor
from bot.errors import SettingsError, ThreadbardError
from bot.llm.servers import SELF_HOSTED_PREFIXES
from bot.settings import BUILTIN_MODEL, BUILTIN_NAME, is_builtin
from cogs.application import PORTAL, look_up

WELCOME = """Threadbard has no Discord token yet.

  1  Set up the Discord bot
  2  Play in this terminal, with no account
"""
TOKEN_STEPS = f"""
Open {PORTAL} and press New Application. Under Bot,
switch on Message Content Intent and save, then press Reset Token and copy the token.
"""
MODEL_STEPS = """
Name a model as provider/model, such as anthropic/claude-sonnet-5 or ollama/the-model.
For the small built-in model, which needs no key, just press Enter.
"""
KEYLESS = ("ollama", "ollama_chat", BUILTIN_MODEL)


async def run_wizard() -> bool:
    """Ask the questions. Returns True once the bot is set up, and False if its operator would rather play."""
    editor = LineEditor()
    print(WELCOME)
    choice = ""
    while choice not in ("1", "2"):
        choice = await _ask(editor, "Which? [1] ") or "1"
    if choice == "2":
        return False
    print(TOKEN_STEPS)
    save_to_env_file({"DISCORD_TOKEN": await _token(editor)})  # at once, since Discord shows a token only once
    if not os.environ.get("THREADBARD_MODEL"):
        print(MODEL_STEPS)
        save_to_env_file(await _model(editor))
    print(f"\nSaved in {ENV_FILE.absolute()}. `threadbard doctor` checks it all.\n")
    return True


async def _token(editor: LineEditor) -> str:
    """Ask until Discord accepts the token, and its application may read messages."""
    token = ""
    while not token:
        token = await _ask(editor, "Token: ", secret=True)
    while True:
        try:
            application = await look_up(token)
            application.require_intent()
        except ThreadbardError as error:
            print(error)
        else:
            return token
        token = await _ask(editor, "Token (Enter to check again): ", secret=True) or token


async def _model(editor: LineEditor) -> dict[str, str]:
    """The variables that choose a model: its name, and the address and key that it needs."""
    model = await _model_name(editor)
    if model in ("", BUILTIN_MODEL):
        return {}
    provider = model.partition("/")[0]
    values = {"THREADBARD_MODEL": model}
    key_name = f"{provider.upper()}_API_KEY"
    if provider == "openai":
        values["THREADBARD_API_BASE"] = await _address(editor, "Your own server's address (Enter for OpenAI's): ")
    while provider in SELF_HOSTED_PREFIXES and not values.get("THREADBARD_API_BASE"):
        values["THREADBARD_API_BASE"] = await _address(editor, "Your server's address: ")
    if values.get("THREADBARD_API_BASE"):
        key_name = "THREADBARD_API_KEY"
    if provider not in KEYLESS and not os.environ.get(key_name):
        values[key_name] = await _ask(editor, f"{key_name} (Enter for none): ", secret=True)
    return {name: value for name, value in values.items() if value}


async def _model_name(editor: LineEditor) -> str:
    while True:
        model = await _ask(editor, "Model: ")
        if is_builtin(model):
            if BUILTIN_NAME.fullmatch(model):
                return model
            print("A model from Hugging Face is named builtin/OWNER/NAME.")
        elif not model or re.fullmatch(r"\w+/\S+", model):
            return model
        else:
            print("A model's name starts with its provider and a slash.")


async def _address(editor: LineEditor, prompt: str) -> str:
    while True:
        address = await _ask(editor, prompt)
        if not address or re.fullmatch(r"https?://\S+", address):
            return address
        print("An address looks like http://localhost:8080/v1.")


async def _ask(editor: LineEditor, prompt: str, *, secret: bool = False) -> str:
    answer = await editor.read(prompt, secret=secret)
    if answer is None:
        raise SettingsError("The set-up was left unfinished. Run `threadbard` again, or edit .env.")
    return answer
