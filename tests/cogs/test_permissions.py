"""Every row of the table, as each kind of member and from each kind of place."""

import itertools
import sqlite3
from contextlib import closing

import pytest

from tests.cogs.harness import MIRA, json_file
from tests.cogs.permissions import COMMON, ON_THE_SESSION, PLAYERS, SECRET
from tests.fakes.discord import File
from tests.library.formats.files import jsonl
from tests.storage.disk import holders

ROLES = ("stranger", "admin", "player", "moderator", "owner")
AWAY = ("other server", "other channel")
PLACES = (*AWAY, "channel", "thread")
STORY = (
    "SELECT id, thread, owner, private, world, model, rules, length, note, chosen_title FROM sessions WHERE id = ?",
    *(
        f"SELECT * FROM {table} WHERE session = ?"
        for table in ("messages", "players", "pins", "cast_members", "sheets", "secrets")
    ),
)
REST = ("SELECT count(*) FROM sessions", *(f"SELECT * FROM {table}" for table in ("entries", "selections", "pins")))


class Scene:
    """One session, and the same five people on its server and on another."""

    chat = File("chat.jsonl", jsonl({"chat_metadata": {}}, {"name": "Mira", "is_user": False, "mes": "Hello."}))
    table_role = "player"  # Bob's
    is_spent = False  # the last attempt was allowed, and may have used up what the next one needs

    def __init__(self, harness):
        self.harness, self.owner, self.extra = harness, harness.alice, harness.server.member("Extra")
        self.members = dict(
            zip(ROLES, (harness.carol, harness.admin, harness.bob, harness.mod, harness.alice), strict=True)
        )
        abroad = harness.discord.server("Abroad")
        self.twins = {
            role: abroad.member(role, same_as=member, manage_guild=role == "admin", manage_threads=role == "moderator")
            for role, member in self.members.items()
        }
        self.places = {
            "other server": abroad.channel(),
            "other channel": harness.server.channel(),
            "channel": harness.hall,
        }

    async def set(self, private):
        harness, owner = self.harness, self.owner
        await owner.slash(harness.hall, "character import", file=json_file("ada.json", MIRA | {"name": "Ada"}))
        await owner.slash(harness.hall, "world import", file=File("Avalon.txt", b"An island."))
        await owner.slash(harness.hall, "lore add", world="Avalon", text="Apples grow here.")
        await owner.slash(harness.hall, "rules import", file=File("Aloof.txt", b"Be aloof."))
        await harness.open(channel=(ruin := harness.server.channel("ruin")))
        await harness.server.delete_channel(ruin)
        self.thread = self.places["thread"] = thread = await harness.open(private=private)
        for member in self.members.values():
            await harness.mod.add(thread, member)
        self.post, _ = await harness.play(thread, f"The {SECRET} is buried.")
        _, self.message = await harness.play(thread, "I know.", by=harness.bob)
        await owner.slash(thread, "session settings", note=SECRET)
        await owner.slash(thread, "memory pin", text=SECRET)
        self.id = (await harness.session(thread)).id

    async def shown(self, label):
        await self.harness.discord.until(lambda: label in self.thread.last.buttons)
        self.message = self.thread.last
        if label != "Stop":
            await self.harness.settled(self.thread)

    async def attempt(self, row, member, place):
        """All that the member gets to see."""
        kind, name = ("slash", row.name[1:]) if row.name.startswith("/") else row.name.split(" ", 1)
        match kind:
            case "complete":
                return str(await member.autocomplete(place, name, force=True, **self._values(row.options)))
            case "slash":
                answer = await member.slash(place, name, force=True, **self._values(row.options))
            case "menu":
                answer = await member.menu(
                    self.message if place is self.thread else await member.say(place, "Hi"), name
                )
            case "button":
                before, answer = self.stored(), await member.click(self.message, name)
                await self.harness.discord.until(lambda: answer.text or answer.form or self.stored() != before)
        if answer.form:
            answer = await member.submit(answer, self._values(row.fill))
        options = [option for message in answer.messages for option in message.options]
        return " ".join([answer.text, *answer.buttons, *options, *(file.name for file in answer.files)])

    def stored(self):
        """The story, and the rest of what a member could change."""
        with closing(sqlite3.connect(self.harness.settings.state_dir / f"servers/{self.harness.server.id}.db")) as db:
            return [db.execute(sql, [self.id]).fetchall() for sql in STORY], [db.execute(s).fetchall() for s in REST]

    def _values(self, options):
        return {name: value(self) if callable(value) else value for name, value in options.items()}


async def check(scene, row, role, where, private):
    member, place = (scene.twins if where == "other server" else scene.members)[role], scene.places[where]
    allowed, case = row.allows(role, where, private), f"{row.name} {list(row.options)} as {role} from {where}"
    if row.before and (scene.is_spent or role == ROLES[0]):
        await row.before(scene, member, place)
    scene.is_spent = allowed
    before = scene.stored()
    seen = await scene.attempt(row, member, place)
    if allowed and row.proof is None:
        await scene.harness.discord.until(lambda: scene.stored() != before, what=case)
    if allowed and where == "thread":
        await scene.harness.settled(place)
    after = scene.stored()

    if row.proof is not None:
        assert (row.proof in seen) == allowed, f"{case}: {seen}"
    elif not allowed:
        assert "Only" in seen, f"{case}: {seen}"
    assert allowed or after == before, f"{case} was refused, but changed something"
    assert where == "thread" or after[0] == before[0], f"{case} changed the story"
    is_outsider = where == "other server" or (where != "thread" and private and role not in PLAYERS)
    if is_outsider or (where == "other channel" and "admin" not in row.name):
        assert SECRET not in seen, f"{case} leaks: {seen}"
    if allowed and row.after:
        await row.after(scene, member, place)


@pytest.mark.parametrize(
    ("rows", "places", "private"),
    [(COMMON, (*AWAY, "thread"), False), (ON_THE_SESSION, PLACES, False), (ON_THE_SESSION, PLACES, True)],
    ids=["library and server", "public session", "private session"],
)
async def test_each_member_can_do_just_what_the_table_says(harness, rows, places, private):
    scene = Scene(harness)
    await scene.set(private)
    for row in rows:
        for where, role in itertools.product(["thread"] if row.name.startswith("button") else places, ROLES):
            await check(scene, row, role, where, private)


async def test_a_game_master_can_do_just_what_the_table_says(harness):
    scene = Scene(harness)
    await scene.set(private=False)
    scene.table_role, scene.members["game master"] = "gm", harness.bob
    await harness.alice.slash(scene.thread, "session players add", member=harness.bob, role="gm")
    for row in ON_THE_SESSION:
        scene.is_spent = True
        await check(scene, row, "game master", "thread", private=False)


async def test_every_command_menu_and_autocomplete_has_a_row(harness):
    def needs(node, path):
        inner = [option for option in node.get("options", ()) if option["type"] in (1, 2)]
        for option in inner:
            yield from needs(option, f"{path} {option['name']}")
        if not inner:
            yield f"/{path}"
        yield from (f"complete {path} {o['name']}" for o in node.get("options", ()) if o.get("autocomplete"))

    needed = set()
    for command in harness.discord.commands[None]:
        needed.update(needs(command, command["name"]) if command["type"] == 1 else [f"menu {command['name']}"])
    rows = [row for row in (*COMMON, *ON_THE_SESSION) if not row.name.startswith("button")]
    assert needed == {f"{r.name} {list(r.options)[-1]}" if r.name.startswith("complete") else r.name for r in rows}


async def test_an_unlisted_server_gets_nothing_and_stores_nothing(harness):
    scene = Scene(harness)
    await scene.set(private=False)
    await harness.restart(guilds=(harness.server.id,))
    abroad = scene.places["other server"]
    for row in (*COMMON, *ON_THE_SESSION):
        if not row.name.startswith("button"):
            seen = await scene.attempt(row, scene.twins["admin"], abroad)
            assert seen == "{}" or "has not opened it to this server" in seen, row.name
    assert not list(harness.settings.state_dir.rglob(f"{abroad.server.id}*"))


async def test_no_post_is_taken_once_the_operator_has_closed_the_bot_to_its_server(harness):
    thread = await harness.open()
    await harness.restart(guilds=(harness.server.id + 1,))
    await harness.alice.say(thread, "Anyone there?")
    await harness.discord.quiet()
    assert not holders(harness, "Anyone there?")
    assert not harness.model.calls
