"""The engine's public face: what a front end calls. It has no behaviour of its own."""

from dataclasses import dataclass

from bot.library.catalog import Catalog
from bot.library.editing import Curator
from bot.story.background.refresh import Upkeep
from bot.story.housekeeping import Caretaker
from bot.story.privacy import Privacy
from bot.story.prompt.builder import Prompts
from bot.story.prompt.inspection import Receipts
from bot.story.replies.queue import Replies
from bot.story.replies.state import Tables
from bot.story.sessions.lifecycle import Sessions
from bot.story.sessions.players import Players
from bot.story.sessions.setup import Setups
from bot.story.sessions.threads import Threads
from bot.story.sessions.transfer import Transfer
from bot.story.spending import Spending
from bot.story.summaries.recaps import Recaps
from bot.story.transcript.edits import Revisions
from bot.story.transcript.pins import Pins
from bot.story.transcript.posts import Posts
from bot.story.transcript.takes import Takes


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
