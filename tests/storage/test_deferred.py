"""Writes that ride along with a server's next transaction."""

import sqlite3

import pytest

from bot.storage.limits import ChosenLimits
from bot.storage.store import Store

CHOSEN = ChosenLimits(member_replies=5)


@pytest.fixture
async def store(tmp_path):
    store = Store(tmp_path)
    yield store
    await store.close()


async def chosen(store):
    async with store.transaction(1) as db:
        return await db.limits.get()


@pytest.mark.parametrize("error", [LookupError, KeyboardInterrupt])
async def test_one_outlasts_the_failure_of_the_transaction_that_took_it_along(store, error):
    store.defer(1, lambda db: db.limits.set(CHOSEN))
    with pytest.raises(error):
        async with store.transaction(1):
            raise error

    assert await chosen(store) == CHOSEN


async def test_one_is_made_at_the_latest_when_the_store_closes(store, tmp_path):
    store.defer(1, lambda db: db.limits.set(CHOSEN))
    await store.close()

    reopened = Store(tmp_path)
    assert await chosen(reopened) == CHOSEN
    await reopened.close()


async def test_one_that_fails_is_not_tried_again(store):
    store.defer(1, lambda db: db.drafts.open("no such session", 1))
    with pytest.raises(sqlite3.IntegrityError):
        await chosen(store)

    assert await chosen(store) == ChosenLimits()
