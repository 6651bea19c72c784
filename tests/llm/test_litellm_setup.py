import subprocess
import sys

# litellm makes its coroutine in a thread, and a call that is cancelled meanwhile never awaits it.
CANCELLED_EARLY = """
import asyncio, gc, threading, warnings
from bot.cli.environment import load_settings
from bot.llm import litellm_setup
from bot.llm.models import Models
from bot.llm.request import Request, ChatMessage

settings, litellm = load_settings(verbose=True), litellm_setup.load()
entered, cancelled = threading.Event(), threading.Event()
complete, show = litellm.main.completion, warnings.showwarning

def held(*arguments, **options):
    entered.set()
    cancelled.wait()
    return complete(*arguments, **options)

def shown(message, *details):
    print(message)
    show(message, *details)

async def main():
    call = asyncio.create_task(Models(settings).complete(Request("openai/local", [ChatMessage("user", "Hello.")], 10)))
    await asyncio.to_thread(entered.wait)
    call.cancel()
    await asyncio.wait([call])
    cancelled.set()

litellm.main.completion, warnings.showwarning = held, shown
asyncio.run(main())
gc.collect()
"""


def test_a_call_that_is_cancelled_early_leaves_nothing_in_the_log(server, tmp_path):
    ran = subprocess.run([sys.executable, "-c", CANCELLED_EARLY], cwd=tmp_path, capture_output=True, text=True)
    assert "was never awaited" in ran.stdout
    assert (ran.returncode, ran.stderr) == (0, "")
