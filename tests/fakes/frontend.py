"""A front end for tests of the engine alone. It keeps what would be on screen."""

import itertools
from contextlib import contextmanager

from bot.records import Anchor


class FakeFrontend:
    def __init__(self, part_length=2000):
        self.part_length = part_length
        self.ids = itertools.count(10**15)
        self.shown = {}  # the text of each part of a reply, by anchor id
        self.notices = []
        self.titles = []
        self.awaited = []
        self.waiters = set()
        self.mature = False

    async def require_open(self, session):
        pass

    def allows_mature(self, session):
        return self.mature

    async def open_reply(self, session, message, portrait_url, anchors, save):
        return _Screen(self, session.thread, anchors, save)

    async def notify(self, session, notice):
        self.notices.append(notice)

    async def show_awaited(self, session, names, line):
        self.awaited = list(names)
        return (line or next(self.ids)) if names else None

    @contextmanager
    def waiting(self, session):
        self.waiters.add(session.id)
        try:
            yield
        finally:
            self.waiters.remove(session.id)

    def remove_controls(self, session, anchor):
        pass

    def restore_controls(self, session, message, anchor):
        pass

    def retitle(self, session, naming):
        self.titles.append(session.title)


class _Screen:
    def __init__(self, frontend, thread, anchors, save):
        self._frontend, self._thread, self._save = frontend, thread, save
        self._ids = [anchor.id for anchor in anchors]
        self.visible = bool(anchors)

    def update(self, speaker, text):
        self.visible = True

    def offer_stop(self, text):
        pass

    def mark_cut(self):
        pass

    async def finish(self, message, *, latest=True):
        await self._show(message.text)

    async def withdraw(self):
        await self._show("")

    async def _show(self, text):
        frontend, size = self._frontend, self._frontend.part_length
        ids = itertools.chain(self._ids, frontend.ids)
        anchors = [Anchor(next(ids), self._thread, None, start, start + size) for start in range(0, len(text), size)]
        await self._save(anchors)
        for id in self._ids:
            frontend.shown.pop(id, None)
        frontend.shown |= {anchor.id: text[anchor.start : anchor.stop] for anchor in anchors}
