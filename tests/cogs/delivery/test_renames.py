import pytest

from tests.fakes.discord.ratelimits import Limit

PERIOD = 0.3


@pytest.fixture
def rate_limits():
    return {"rename": Limit(2, PERIOD, "shared")}


@pytest.fixture
def granted():
    return []


@pytest.fixture
def rename(offline, granted):
    def request(name, thread=None):
        async def done():
            granted.append(name)

        offline.sender.rename(thread or offline.seen(), name, done)

    return request


async def use_up_the_limit(scene, rename, granted):
    for name in ("One", "Two"):
        rename(name)
        await scene.discord.until(lambda name=name: name in granted)
    await scene.discord.caught_up()


async def test_a_third_rename_waits_and_the_newest_name_wins(scene, rename, granted, set_limit):
    set_limit("RENAMES", seconds=PERIOD)
    await use_up_the_limit(scene, rename, granted)
    rename("Three")
    rename("Four")
    await scene.discord.until(lambda: "Four" in granted)
    assert (granted, scene.thread.name) == (["One", "Two", "Four"], "Four")


async def test_renames_from_before_a_restart_count(offline, rename, granted):
    async with offline.running():
        await use_up_the_limit(offline, rename, granted)
    async with offline.running():
        rename("Three")
        await offline.discord.quiet()
    assert len(offline.discord.calls_to("modify_thread")) == 2


async def test_a_name_that_a_person_gives_meanwhile_stays(scene, rename, granted):
    with scene.discord.holding("get_history") as held:
        rename("Ours")
        await scene.discord.until(lambda: held)
        await scene.alice.rename(scene.thread, "Mine")
    await scene.discord.quiet(0.05)
    assert (granted, scene.thread.name) == ([], "Mine")


async def test_the_same_name_needs_no_call_and_a_long_one_is_cut(scene, rename, granted):
    rename(scene.thread.name)
    await scene.discord.until(lambda: granted)
    assert not scene.discord.calls_to("modify_thread")
    rename("a\n" * 80)
    await scene.discord.until(lambda: len(granted) == 2)
    assert scene.thread.name == " ".join("a" * 50)


@pytest.mark.parametrize(
    "obstacle",
    [
        lambda scene: scene.server.deny(scene.hall, "view_channel"),
        lambda scene: scene.server.deny(scene.hall, "manage_threads"),
    ],
)
async def test_a_thread_that_cannot_be_renamed_is_left_alone(scene, rename, granted, obstacle):
    thread = scene.seen()
    await obstacle(scene)
    rename("Ours", thread)
    await scene.discord.quiet(0.05)
    assert not granted
    assert not scene.discord.calls_to("modify_thread")
