"""How much a turn asks of the server's database."""

from bot.storage.store import Store


async def test_a_plain_turn_takes_four_transactions(tavern, monkeypatch):
    thread = await tavern.open()
    await tavern.play(thread, "I come in.")
    session = await tavern.session(thread)
    transactions, transaction = [], Store.transaction

    def counted(store, guild):
        transactions.append(guild)
        return transaction(store, guild)

    monkeypatch.setattr(Store, "transaction", counted)
    await tavern.alice.say(thread, "I sit down.")
    await tavern.discord.until(lambda: len(tavern.model.calls) == 2)
    await tavern.bot.engine.replies.idle(session)

    assert "Reroll" in thread.messages[-1].buttons
    assert len(transactions) == 4
