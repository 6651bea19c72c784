"""The engine's public face: what a front end calls. It has no behaviour of its own."""

from dataclasses import dataclass

from bot.library.catalog import Catalog
from bot.library.editing import LibraryEditor
from bot.story.background.refresh import Background
from bot.story.corrections.journal import Journal
from bot.story.corrections.summaries import Summaries
from bot.story.housekeeping import Housekeeping
from bot.story.privacy import Privacy
from bot.story.prompt.builder import PromptBuilder
from bot.story.prompt.inspection import Inspection
from bot.story.replies.queue import ReplyQueue
from bot.story.replies.state import ReplyStates
from bot.story.sessions.cast import Cast
from bot.story.sessions.lifecycle import SessionLifecycle
from bot.story.sessions.players import Players
from bot.story.sessions.secret import Secrets
from bot.story.sessions.setup import Setups
from bot.story.sessions.threads import SessionThreads
from bot.story.sessions.transfer import Transfer
from bot.story.spending import Spending
from bot.story.summaries.recaps import Recaps
from bot.story.titles import Titles
from bot.story.transcript.deletions import Deletions
from bot.story.transcript.edits import Edits
from bot.story.transcript.pictures import Pictures
from bot.story.transcript.pins import Pins
from bot.story.transcript.posts import Posts
from bot.story.transcript.takes import Takes
from bot.story.transcript.thread_past import ThreadPast


@dataclass(frozen=True, slots=True)
class Engine:
    """The parts of the engine."""

    housekeeping: Housekeeping
    cast: Cast
    catalog: Catalog
    journal: Journal
    library_editor: LibraryEditor
    pictures: Pictures
    pins: Pins
    players: Players
    posts: Posts
    privacy: Privacy
    prompts: PromptBuilder
    recaps: Recaps
    inspection: Inspection
    replies: ReplyQueue
    edits: Edits
    deletions: Deletions
    secrets: Secrets
    sessions: SessionLifecycle
    setups: Setups
    spending: Spending
    summaries: Summaries
    reply_states: ReplyStates
    takes: Takes
    thread_past: ThreadPast
    threads: SessionThreads
    titles: Titles
    transfer: Transfer
    background: Background
