"""Everybody does everything at once, and the thread and the story still agree."""

import asyncio
import itertools
import random
from contextlib import suppress

import pytest

from bot.story.transcript import posts
from cogs.intake import proxies
from tests.fakes.discord import Refused
from tests.fakes.model import Reply

STEPS = 30


class Crowd:
    def __init__(self, harness, thread, seed):
        self.harness, self.thread, self.random = harness, thread, random.Random(seed)
        self.numbers = itertools.count(1000)
        self.members = [harness.alice, harness.bob]

    def reply(self, call):
        number, parts = next(self.numbers), self.random.choice([1, 1, 1, 2])
        text = "\n\n".join(f"Reply {number}, part {part}" + f" {'la' * 100}" * 6 * (parts - 1) for part in range(parts))
        return Reply(f"{text} and so on.", fault=self.random.choice([None] * 9 + ["bad_request"]))

    @property
    def posts(self):
        return [message for message in self.thread.messages if message.name not in ("Mira", "Bard")]

    @property
    def replies(self):
        return [message for message in self.thread.messages if message.name == "Mira"]

    async def rush(self):
        async with asyncio.TaskGroup() as rush:
            for _ in range(STEPS):
                rush.create_task(self.act())
                await asyncio.sleep(self.random.choice([0, 0, 0.01, 0.05, 0.1]))

    async def act(self):
        actions = [self.post, self.proxy, self.edit, self.delete, self.go, *[self.press] * 5]
        with suppress(Refused, IndexError):  # it has just gone, or there is none
            await self.random.choice(actions)(self.random.choice(self.members))

    async def post(self, member):
        await member.say(self.thread, f"Post {next(self.numbers)}.")

    async def proxy(self, member):
        original = await member.say(self.thread, f"k: Post {next(self.numbers)}.")
        steps = [lambda: member.proxy(self.thread, "Kestrel", original.text[3:]), lambda: member.delete(original)]
        for step in self.random.sample(steps, 2):
            await asyncio.sleep(self.random.random() / 30)
            await step()

    async def edit(self, member):
        posts = [post for post in self.posts if not post.text.startswith("k:")]
        await member.edit(self.random.choice(posts[-3:]), f"Edit {next(self.numbers)}.")

    async def delete(self, member):
        await self.harness.mod.delete(self.random.choice(self.posts[-2:] + self.replies[-2:]))

    async def go(self, member):
        await member.slash(self.thread, "go")

    async def press(self, member):
        message = self.random.choice([message for message in self.thread.messages if message.buttons][-2:])
        pressed = await self.harness.alice.click(message, self.random.choice(message.buttons))
        if pressed.form:
            await self.harness.alice.submit(pressed, {"Reply": f"Edited {next(self.numbers)}."})


def words(texts):
    return sorted(word for text in texts for word in text.split() if not word.startswith("lala"))


@pytest.mark.parametrize("seed", range(2))
async def test_the_thread_and_the_story_agree_after_any_rush(harness, monkeypatch, seed):
    for module, name in ((posts, "QUIET_SECONDS"), (proxies, "STEP_SECONDS"), (proxies, "ORIGINAL_SECONDS")):
        monkeypatch.setattr(module, name, 0.02)
    harness.discord.answer_within = 15
    thread = await harness.open()
    crowd = Crowd(harness, thread, seed)
    await harness.play(thread, "Post 0.", by=harness.bob)
    harness.model.respond, harness.model.tokens_per_second = crowd.reply, 200
    await crowd.rush()
    await harness.discord.caught_up()
    await harness.stop()
    for action in crowd.random.choices([crowd.post, crowd.proxy, crowd.edit, crowd.delete], k=3):
        with suppress(Refused, IndexError):
            await action(harness.alice)
    await harness.start()
    await crowd.rush()
    await harness.presses_handled()
    await harness.settled(thread)

    lines = await harness.transcript(thread)
    assert sorted(line for line in lines if line[0] != "Mira") == sorted((m.name, m.text) for m in crowd.posts)
    assert words(text for speaker, text in lines if speaker == "Mira") == words(m.text for m in crowd.replies)
    assert not [message for message in thread.messages if "Stop" in message.buttons]
    for call in harness.model.calls:
        roles = [message["role"] for message in call.messages]
        assert roles == ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]
        assert all(message["content"].strip() for message in call.messages)
    await harness.stop()
    # A message can be deleted while a call about it is on its way.
    harness.expected_refusals = [call.route for call in harness.discord.refused if "Unknown message" in call.reason]
