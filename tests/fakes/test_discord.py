"""The fake carries a real discord.py bot, and refuses it what Discord would."""

import asyncio
import io
from types import SimpleNamespace

import discord as dpy
import pytest
from discord import app_commands, ui

from tests.fakes.discord import RATE_LIMITS, WEBHOOK_CAP, FakeDiscord, File, Refused, Unanswered
from tests.fakes.discord.ratelimits import Limit


class Form(ui.Modal, title="Character"):
    name = ui.TextInput(label="Name", default="Mira", max_length=10)
    mood = ui.Label(text="Mood", component=ui.Select(options=[dpy.SelectOption(label="Grim", value="grim")]))
    story = ui.Label(text="Story", component=ui.TextInput(required=False))

    async def on_submit(self, interaction):
        await interaction.response.edit_message(content=f"{self.name} {self.mood.component.values}", view=None)


class Controls(ui.View):
    @ui.button(label="Edit")
    async def edit(self, interaction, _):
        await interaction.response.send_modal(Form())

    @ui.select(options=[dpy.SelectOption(label="Red", value="r")])
    async def colour(self, interaction, select):
        await interaction.response.defer()
        await interaction.edit_original_response(content=select.values[0])


class Bot(dpy.AutoShardedClient):
    def __init__(self, **intents):
        super().__init__(intents=dpy.Intents.default() | dpy.Intents(**{"message_content": True} | intents))
        self.heard = []
        self.tree = app_commands.CommandTree(self)
        story = app_commands.Group(name="story", description="Stories")
        self.tree.add_command(story)

        @story.command()
        async def echo(interaction, file: dpy.Attachment, times: app_commands.Range[int, 1, 3], to: dpy.Member):
            await interaction.response.defer(ephemeral=True)
            copy = dpy.File(io.BytesIO(await file.read() * times), file.filename)
            await interaction.followup.send(embed=dpy.Embed(title="For", description=to.display_name), file=copy)

        @story.command()
        async def controls(interaction, title: str = "Choose"):
            await interaction.response.send_message(title, view=Controls(), ephemeral=True)

        @controls.autocomplete("title")
        async def titles(_, typed):
            return [app_commands.Choice(name=typed.title(), value=typed)]

        @self.tree.command()
        @app_commands.default_permissions(manage_guild=True)
        async def admin(interaction):
            await interaction.response.send_message(str(interaction.permissions.manage_guild))

        @self.tree.command()
        async def ignore(interaction):
            self.ignored = interaction

        @self.tree.context_menu(name="Quote")
        async def quote(interaction, message: dpy.Message):
            await interaction.response.send_message(f"> {message.content}")

    async def setup_hook(self):
        await self.tree.sync()

    async def on_message(self, message):
        self.heard.append(message)


@pytest.fixture
async def scene(request):
    async with FakeDiscord(**getattr(request, "param", {})) as discord:
        server = discord.server()
        hall, alice = server.channel("hall"), server.member("Alice")
        mod = server.member("Mod", manage_threads=True, manage_messages=True)
        async with discord.running(Bot()) as bot:
            channel = bot.get_channel(hall.id)
            yield SimpleNamespace(
                discord=discord, server=server, hall=hall, alice=alice, mod=mod, bot=bot, channel=channel
            )
        assert not [call for call in discord.refused if "cannot handle" in call.reason]


async def code_of(call):
    with pytest.raises(dpy.HTTPException) as caught:
        await call
    return caught.value.code


async def test_a_command_takes_options_and_its_followup_inherits_the_defers_visibility(scene):
    answer = await scene.alice.slash(scene.hall, "story echo", file=File("é b.txt", b"ab"), times=2, to=scene.mod)
    assert (answer.text, answer.files, answer.ephemeral) == ("For\nMod", [File("é b.txt", b"abab")], True)
    assert scene.hall.messages == scene.discord.refused == []


@pytest.mark.parametrize(
    ("line", "options", "reason"),
    [
        ("nothing", {}, "there is no 'nothing'"),
        ("story", {}, "needs a subcommand"),
        ("story echo", {"times": 1}, "file is required"),
        ("story controls", {"title": 3}, "takes a string"),
        ("story controls", {"colour": "red"}, "there is no 'colour'"),
        ("admin", {}, "hidden from Alice"),
    ],
)
async def test_the_client_offers_only_what_was_synced(scene, line, options, reason):
    with pytest.raises(Refused, match=reason):
        await scene.alice.slash(scene.hall, line, **options)


async def test_forced_commands_autocomplete_and_menus(scene):
    alice, hall = scene.alice, scene.hall
    assert (await alice.slash(hall, "admin", force=True)).text == "False"
    assert await alice.autocomplete(hall, "story controls", title="old inn") == {"Old Inn": "old inn"}
    assert (await alice.menu(await alice.say(hall, "Hello"), "Quote")).text == "> Hello"


@pytest.mark.parametrize("scene", [{}, {"round_trip": 0.02}], indirect=True)
async def test_selects_buttons_and_forms(scene):
    alice = scene.alice
    shown = await alice.slash(scene.hall, "story controls")
    with pytest.raises(Refused, match="Mod cannot see"):
        await scene.mod.click(shown, "Edit")
    await alice.choose(shown, "Red")
    await scene.discord.until(lambda: shown.text == "r")
    opened = await alice.click(shown, "Edit")
    assert opened.fields == {"Name": "Mira", "Mood": "", "Story": ""}
    with pytest.raises(Refused, match="length of Name"):
        await alice.submit(opened, {"Name": "x" * 11, "Mood": "Grim"})
    await alice.submit(opened, {"Mood": "Grim"})
    assert [version.text for version in shown.last.versions] == ["Choose", "r", "Mira ['grim']"]
    assert shown.buttons == []


async def test_a_late_answer_is_refused(scene):
    scene.discord.answer_within = 0.05
    with pytest.raises(Unanswered):
        await scene.alice.slash(scene.hall, "ignore")
    late = await scene.discord.until(lambda: getattr(scene.bot, "ignored", None))
    assert await code_of(late.response.send_message("Sorry")) == 10062


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ({"content": "x" * 2001}, 50035),
        ({"content": " \n"}, 50006),
        ({"embed": dpy.Embed(description="x" * 4097)}, 50035),
        ({"embeds": [dpy.Embed(description="x" * 3001)] * 2}, 50035),
    ],
)
async def test_messages_past_a_limit_are_refused_and_recorded(scene, message, code):
    assert await code_of(scene.channel.send(**message)) == code
    assert [call.route for call in scene.discord.refused] == ["send_message"]
    assert scene.hall.messages == []


async def test_unknown_routes_are_recorded(scene):
    await code_of(scene.channel.invites())
    assert scene.discord.unknown_routes == [f"GET /channels/{scene.hall.id}/invites"]


async def test_a_denied_permission_reaches_the_cache_and_the_api(scene):
    await scene.server.deny(scene.hall, "manage_webhooks")
    assert not scene.channel.permissions_for(scene.channel.guild.me).manage_webhooks
    assert await code_of(scene.channel.webhooks()) == 50013
    await scene.server.deny(scene.hall)
    assert await scene.channel.webhooks() == []


async def test_webhooks(scene):
    thread = await scene.alice.open_thread(scene.hall)
    target = dpy.Object(thread.id)
    hook = await scene.channel.create_webhook(name="Stage")
    assert await code_of(hook.send("Hi", username="Clyde II", thread=target)) == 50035

    silent = dpy.AllowedMentions.none()
    sent = await hook.send(scene.alice.mention, username="Mira", thread=target, wait=True, allowed_mentions=silent)
    assert (thread.last.name, thread.last.pings) == ("Mira", set())
    assert await code_of(hook.edit_message(sent.id, content="Without the thread")) == 10008
    await sent.edit(content=f"{scene.alice.mention}!")
    assert thread.last.pings == {scene.alice.mention}

    for _ in range(14):
        scene.server.webhook(scene.hall)
    assert await code_of(scene.channel.create_webhook(name="Sixteenth")) == 30007
    await scene.server.delete_webhook(thread.last.webhook)
    assert await code_of(sent.delete()) == 10015


async def test_archived_and_locked_threads(scene):
    opened = await scene.channel.create_thread(name="Tale", type=dpy.ChannelType.public_thread)
    thread, message = scene.hall.threads[0], await opened.send("Once")
    await scene.server.auto_archive(thread)
    assert scene.bot.get_channel(thread.id) is None
    assert await code_of(message.edit(content="Twice")) == 50083
    with pytest.raises(Refused, match="archived"):
        await scene.alice.slash(thread, "story controls")
    await scene.alice.say(thread, "Wake up")
    assert not thread.archived

    await scene.mod.lock(thread)
    await scene.server.deny(scene.hall, "manage_threads")
    assert await code_of(opened.send("Let me in")) == 160005
    assert await code_of(opened.edit(archived=False)) == 50013


async def test_removal_from_a_private_thread_leaves_a_notice(scene):
    opened = await scene.channel.create_thread(name="Secret")
    thread = scene.hall.threads[0]
    await opened.add_user(dpy.Object(scene.alice.id))
    await scene.alice.say(thread, "Psst")
    await scene.mod.remove(thread, scene.alice)
    notice = scene.bot.heard[-1]
    assert (notice.type, notice.mentions[0].id) == (dpy.MessageType.recipient_remove, scene.alice.id)
    assert await code_of(opened.fetch_member(scene.alice.id)) == 10007
    with pytest.raises(Refused, match="cannot see"):
        await scene.alice.say(thread, "Hello?")


async def test_forum_posts_carry_tags_and_files(scene):
    forum = scene.server.forum(tags=["Horror"], require_tag=True)
    await scene.discord.caught_up()
    channel = scene.bot.get_channel(forum.id)
    assert await code_of(channel.create_thread(name="Tale", content="Once")) == 40067
    file = dpy.File(io.BytesIO(b"png"), "face.png")
    _, first = await channel.create_thread(name="Tale", content="Once", file=file, applied_tags=channel.available_tags)
    assert [(list(post.tags), post.text) for post in forum.threads] == [(["Horror"], "Once")]
    assert await first.attachments[0].read() == b"png"
    await first.delete()
    with pytest.raises(dpy.NotFound):
        await first.attachments[0].read()


async def test_history_shows_what_happened_while_the_bot_was_away(scene):
    alice, hall = scene.alice, scene.hall
    async with scene.discord.outage(resumable=False):
        posts = [await alice.say(hall, f"Line {number}") for number in range(120)]
        await alice.edit(posts[0], "Changed")
        await scene.mod.purge(posts[1:3])
        await alice.proxy(hall, "Mira", "Line 119")
        await alice.delete(posts[-1])
    assert scene.bot.heard == []
    found = [message async for message in scene.channel.history(limit=None, oldest_first=True)]
    assert [message.content for message in found] == ["Changed", *(f"Line {number}" for number in range(3, 120))]
    assert found[-1].webhook_id


async def test_a_resumed_bot_hears_what_it_missed(scene):
    async with scene.discord.outage():
        await scene.alice.say(scene.hall, "Anyone?")
        assert scene.bot.heard == []
    assert [message.content for message in scene.bot.heard] == ["Anyone?"]
    assert (scene.discord.gateway.identified, scene.discord.gateway.resumed) == (1, 1)


async def test_removing_the_bot_takes_its_webhooks(scene):
    await scene.channel.create_webhook(name="Stage")
    await scene.server.remove_bot()
    assert not scene.bot.guilds
    assert await code_of(scene.channel.send("Hello?")) == 50001
    await scene.server.invite_bot()
    assert await scene.bot.get_channel(scene.hall.id).webhooks() == []


async def test_failing_and_held_calls(scene):
    discord = scene.discord
    discord.fail("send_message", 429)
    discord.fail("send_message", 503, takes_effect=True)
    with pytest.raises(dpy.DiscordServerError):
        await scene.channel.send("One")
    with discord.holding("send_message") as held:
        sending = asyncio.create_task(scene.channel.send("Two"))
        await discord.until(lambda: held)
        assert scene.hall.text == "One"
    await sending
    assert [call.status for call in discord.calls_to("send_message")] == [429, 503, 200]
    assert discord.refused == []


@pytest.mark.parametrize("scene", [{"limits": {"webhook": Limit(2, 0.2), "send": Limit(2, 0.2)}}], indirect=True)
async def test_the_headers_let_discord_py_keep_to_a_limit(scene):
    hook = await scene.channel.create_webhook(name="Stage")
    for sender in (hook, scene.channel):
        for number in range(3):
            await sender.send(str(number))
        first, _, third = (message.now.at for message in scene.hall.messages[-3:])
        assert third - first > 0.19
    assert scene.discord.refused == []


@pytest.mark.parametrize("scene", [{"limits": RATE_LIMITS | WEBHOOK_CAP}], indirect=True)
async def test_the_cap_on_webhook_sends_comes_unannounced(scene):
    hooks = [await scene.channel.create_webhook(name="Stage") for _ in range(8)]
    for number in range(30):
        await hooks[number % 8].send("Hello")
    waiting = asyncio.create_task(hooks[-1].send("One too many"))
    refused = await scene.discord.until(lambda: scene.discord.refused)
    waiting.cancel()
    assert [(call.status, call.reason) for call in refused] == [(429, "Rate limited: webhook sends")]


async def test_a_timeout_shows_the_condition_and_the_screen(scene):
    await scene.alice.say(scene.hall, "Hello")
    with pytest.raises(TimeoutError, match=r"(?s)hall.threads\[0\].*#hall.*Alice: 'Hello'"):
        await scene.discord.until(lambda: scene.hall.threads[0], timeout=0.01)


async def test_each_shard_gets_its_own_servers():
    async with FakeDiscord() as discord:
        discord.gateway.shards = 2
        servers = [discord.server(), discord.server()]
        async with discord.running(Bot()) as bot:
            for server in servers:
                await server.member("Alice").say(server.channel(), "Hello")
            assert [message.guild.shard_id for message in bot.heard] == [0, 1]


async def test_content_needs_its_intent_and_the_intent_needs_approval():
    async with FakeDiscord() as discord:
        discord.gateway.privileged = dpy.Intents.none()
        with pytest.raises(dpy.PrivilegedIntentsRequired):
            await discord.running(Bot()).__aenter__()
        assert discord.gateway.rejections == [4014]

        server = discord.server()
        async with discord.running(Bot(message_content=False)) as bot:
            await server.member("Alice").say(server.channel(), "Hello")
            assert bot.heard[0].content == ""


async def test_a_wrong_token_is_refused_by_the_api_and_the_gateway():
    async with FakeDiscord() as discord:
        async with Bot() as bot:
            with pytest.raises(dpy.LoginFailure):
                await bot.login("wrong")
        async with dpy.Client(intents=dpy.Intents.default()) as bot:
            await bot.login(discord.token)
            discord.token = "reset since"
            with pytest.raises(dpy.ConnectionClosed, match="4004"):
                await bot.connect()
