"""The engine's public face: what a front end calls. It has no behaviour of its own."""

from dataclasses import dataclass

from bot.library.catalog import Catalog
from bot.library.curator import Curator
from bot.story.caretaker import Caretaker
from bot.story.pins import Pins
from bot.story.players import Players
from bot.story.posts import Posts
from bot.story.privacy import Privacy
from bot.story.prompts import Prompts
from bot.story.recaps import Recaps
from bot.story.receipts import Receipts
from bot.story.replies import Replies
from bot.story.revisions import Revisions
from bot.story.sessions import Sessions
from bot.story.setups import Setups
from bot.story.spending import Spending
from bot.story.tables import Tables
from bot.story.takes import Takes
from bot.story.threads import Threads
from bot.story.transfer import Transfer
from bot.story.upkeep import Upkeep


@dataclass(frozen=True, slots=True)
class Engine:
    caretaker: Caretaker
    catalog: Catalog
    curator: Curator
    pins: Pins
    players: Players
    posts: Posts
    privacy: Privacy
    prompts: Prompts
    recaps: Recaps
    receipts: Receipts
    replies: Replies
    revisions: Revisions
    sessions: Sessions
    setups: Setups
    spending: Spending
    tables: Tables
    takes: Takes
    threads: Threads
    transfer: Transfer
    upkeep: Upkeep
