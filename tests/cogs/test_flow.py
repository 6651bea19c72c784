"""How much a turn asks of the server's database."""

from bot.storage.store import Store


async def test_a_plain_turn_takes_four_transactions(harness, monkeypatch):
    thread = await harness.open()
    await harness.play(thread, "I come in.")
    session = await harness.session(thread)
    transactions, transaction = [], Store.transaction

    def counted(store, guild, **options):
        transactions.append(guild)
        return transaction(store, guild, **options)

    monkeypatch.setattr(Store, "transaction", counted)
    await harness.alice.say(thread, "I sit down.")
    await harness.discord.until(lambda: len(harness.model.calls) == 2)
    await harness.bot.engine.replies.idle(session)

    assert "Reroll" in thread.messages[-1].buttons
    assert len(transactions) == 4
