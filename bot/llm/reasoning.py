"""Keeps inline reasoning out of a reply as it streams in."""

import re

TAGS = [f"<{slash}{name}>" for name in ("think", "thinking", "thought", "reasoning") for slash in ("", "/")]
TAG = re.compile(f"({'|'.join(TAGS)})", re.IGNORECASE)
TAG_STARTS = frozenset(tag[:length] for tag in TAGS for length in range(1, len(tag)))


class ThoughtFilter:
    """Some chat templates open the block themselves, so that only its end is streamed: that is `unopened`."""

    def __init__(self, *, expect_unopened: bool = False) -> None:
        self.tagged = False  # there has been a tag
        self.unopened = False
        self._withhold = expect_unopened
        self._closer: str | None = None  # the tag that ends the open block
        self._text = ""
        self._held = ""  # may become a tag

    def feed(self, piece: str) -> str:
        """The visible text so far."""
        piece, self._held = self._held + piece, ""
        if (start := piece.rfind("<")) >= 0 and piece[start:].lower() in TAG_STARTS:
            piece, self._held = piece[:start], piece[start:]
        for index, part in enumerate(TAG.split(piece)):
            if index % 2:
                self._meet(part.lower())
            elif not self._closer:
                self._text += part
        return "" if self._withhold and not self.tagged else self._text.strip()

    def finish(self, *, cut_off: bool) -> str:
        """The visible text of a reply that has ended."""
        if cut_off:
            return self.feed("")
        return (self._text + ("" if self._closer else self._held)).strip()

    def _meet(self, tag: str) -> None:
        if self._closer:
            self._closer = None if tag == self._closer else self._closer
        elif not tag.startswith("</"):
            self._closer = f"</{tag[1:]}"
        elif not self.tagged:
            self._text, self.unopened = "", True
        self.tagged = True
