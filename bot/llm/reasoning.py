"""Removes a model's reasoning, and its chat template's marks, from what it writes."""

import re
from collections.abc import Iterable


def _spellings(tag: str) -> tuple[str, ...]:
    return tag, tag.upper(), tag.title()


XML_NAMES = ("think", "thinking", "thought", "reasoning", "seed:think", "mm:think")
GPT_OSS_CLOSERS = ("<|end|><|start|>assistant", "<|channel|>final<|message|>")
# Each mark that opens a block of reasoning, with the marks that close it.
BLOCKS: dict[str, tuple[str, ...]] = {
    **{opener: _spellings(f"</{name}>") for name in XML_NAMES for opener in _spellings(f"<{name}>")},
    "[THINK]": ("[/THINK]",),
    "◁think▷": ("◁/think▷",),
    "<|begin_of_thought|>": ("<|end_of_thought|>",),
    "<|START_THINKING|>": ("<|END_THINKING|>",),
    "<|channel>": ("<channel|>",),
    "<|channel|>analysis": GPT_OSS_CLOSERS,
    "<|channel|>commentary": GPT_OSS_CLOSERS,
}
CLOSERS = {closer for closers in BLOCKS.values() for closer in closers}
# These start the model's turn. Before its first word they mean nothing, and after it they start another turn.
TURN_STARTS = {
    "<|im_start|>assistant",
    "<|start_header_id|>assistant<|end_header_id|>",
    "<|start|>assistant",
    "<start_of_turn>model",
    "<|turn>model",
    "<|assistant|>",
    "<|START_RESPONSE|>",
    "<|begin_of_solution|>",
}
# What follows one of these is not the reply.
TURN_ENDS = {
    *("<|im_end|>", "<|im_start|>", "<|endoftext|>", "<|end|>", "<|return|>", "<|call|>", "<|start|>", "<|user|>"),
    *("<|eot_id|>", "<|eom_id|>", "<|eot|>", "<|end_of_text|>", "<|start_header_id|>", "</s>", "[INST]"),
    *("<end_of_turn>", "<start_of_turn>", "<turn|>", "<|turn>", "<eos>", "<seed:eos>"),
    *("<｜end▁of▁sentence｜>", "<｜User｜>", "<|END_RESPONSE|>", "<|END_OF_TURN_TOKEN|>", "<|end_of_solution|>"),
}
MARKS = {*BLOCKS, *CLOSERS, *TURN_STARTS, *TURN_ENDS}
LONGEST_MARK = max(map(len, MARKS))
PARTIAL_MARKS = frozenset(mark[:length] for mark in MARKS for length in range(1, len(mark)))
MARK_START = re.compile(r"[<\[◁]")
# A server that drops gpt-oss's special tokens leaves "analysisThe reasoning.assistantfinalThe reply."
BARE_OPENER, BARE_CLOSER = "analysis", "assistantfinal"


def _any_of(marks: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(marks, key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)))


MARK = _any_of(MARKS)


def strip_reasoning(text: str) -> str:
    """A finished text without its reasoning and marks. It is empty if there was nothing else."""
    reasoning = ReasoningFilter()
    reasoning.feed(text)
    return reasoning.finish(cut_off=False)


class ReasoningFilter:
    """Finds the visible text of one reply, as it streams in.

    Some chat templates open a block of reasoning in the prompt, so that only its closing mark is streamed. Such a
    block is called unopened. With `expect_unopened`, text is held back until it is known not to be reasoning.
    """

    def __init__(self, *, expect_unopened: bool = False) -> None:
        self.expect_unopened = expect_unopened
        self.saw_block = False  # a mark has opened or closed a block
        self.saw_unopened = False  # and visible text has followed the closing mark
        self.ended = False  # a mark has ended the turn
        self._text = ""
        self._unread = ""  # held until the next piece, as it may be the start of a mark
        self._closer: re.Pattern[str] | None = None  # set inside a block
        self._before_closer = ""  # reasoning if more text follows; otherwise the reply, with a stray mark after it

    def feed(self, piece: str) -> str:
        """Take the next piece of the reply, and return the visible text so far."""
        self._unread += piece
        self._read(is_last=False)
        return self._visible(may_be_reasoning=self.expect_unopened)

    def finish(self, *, cut_off: bool) -> str:
        """The visible text of a reply that has ended. `cut_off` says that it ran out of tokens."""
        if cut_off and self._unread.startswith("<"):
            self._unread = ""  # half a mark
        self._read(is_last=True)
        if self._before_closer and (cut_off or self.expect_unopened):
            return ""
        return self._visible(may_be_reasoning=self.expect_unopened and cut_off)

    def _visible(self, *, may_be_reasoning: bool) -> str:
        if may_be_reasoning and (self._before_closer or not self.saw_block):
            return ""
        return self._before_closer or self._text.strip()

    def _read(self, *, is_last: bool) -> None:
        if not (self._text or self.saw_block):
            if BARE_OPENER.startswith(self._unread) and not is_last:
                return
            if re.match(f"{BARE_OPENER}[A-Z]", self._unread):
                self._open_block([BARE_CLOSER])

        while not self.ended:
            if self._closer and not self._skip_reasoning(self._closer):
                return
            safe_length = len(self._unread) if is_last else _length_before_partial_mark(self._unread)
            mark = MARK.search(self._unread)
            if not mark or mark.start() >= safe_length:
                self._add_text(self._unread[:safe_length])
                self._unread = self._unread[safe_length:]
                return
            self._add_text(self._unread[: mark.start()])
            self._unread = self._unread[mark.end() :]
            self._apply_mark(mark[0])

    def _skip_reasoning(self, closer: re.Pattern[str]) -> bool:
        """Drop the open block's text, and tell whether the block has closed."""
        found = closer.search(self._unread)
        if not found:
            self._unread = self._unread[-LONGEST_MARK:]
            return False
        self._unread = self._unread[found.end() :]
        self._closer = None
        return True

    def _add_text(self, text: str) -> None:
        self._text += text
        if self._before_closer and text.strip():
            self._before_closer = ""
            self.saw_unopened = True

    def _open_block(self, closers: Iterable[str]) -> None:
        self._closer = _any_of(closers)
        self.saw_block = True

    def _apply_mark(self, mark: str) -> None:
        if mark in BLOCKS:
            self._open_block(BLOCKS[mark])
        elif mark in CLOSERS:
            if not self.saw_block:
                self._before_closer = self._text.strip()
                self._text = ""
            self.saw_block = True
        elif mark == "</s>" and "<s>" in self._text:
            self._text += mark  # HTML's strikethrough
        elif mark in TURN_ENDS or self._text.strip():
            self.ended = True


def _length_before_partial_mark(text: str) -> int:
    for start in MARK_START.finditer(text, max(len(text) - LONGEST_MARK, 0)):
        if text[start.start() :] in PARTIAL_MARKS:
            return start.start()
    return len(text)
