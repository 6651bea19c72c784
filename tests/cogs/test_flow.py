"""How much a turn asks of the server's database."""

from bot.storage.store import Store


async def test_a_plain_turn_takes_four_transactions(tavern, monkeypatch):
    thread = await tavern.open()
    await tavern.play(thread, "I come in.")
    transactions, transaction = [], Store.transaction

    def counted(store, guild):
        transactions.append(guild)
        return transaction(store, guild)

    monkeypatch.setattr(Store, "transaction", counted)
    await tavern.play(thread, "I sit down.")

    assert len(transactions) == 4
