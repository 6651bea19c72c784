"""The ways in which a call fails, and what each means for the player. A provider's own words go no further."""

import enum
import re
from dataclasses import dataclass

SWITCH = "Try again, or choose another with `/model`."


class Fault(enum.Enum):
    """How many attempts it is worth, what the model did, and what to do."""

    BUSY = 3, "is over its rate limit", "Try again in a minute."
    DOWN = 3, "failed on its provider's side", SWITCH
    UNREACHABLE = 3, "could not be reached", "Try again; if it persists, the operator should check its server."
    CUT = 3, "broke off in mid-reply", SWITCH
    BLANK = 3, "gave an empty reply", SWITCH
    STALLED = 2, "stopped answering and timed out", SWITCH
    LOST_IN_THOUGHT = 2, "spent its whole reply on reasoning and left the rest empty", SWITCH
    FILTERED = 1, "was stopped by its provider's content filter", "Reword the post, or choose another with `/model`."
    BAD_KEY = 1, "was refused: its API key is missing, wrong or not allowed", "The operator should check the key."
    NO_CREDIT = 1, "has run out of credit", "The operator should check the account's billing and quota."
    UNKNOWN_MODEL = 1, "was not found", "The operator should check its name, which has the form `provider/model`."
    BAD_REQUEST = 1, "rejected the request", "Check `/session settings`, or choose another with `/model`."
    OVERFLOW = 1, "found the prompt too long", "Use `/compact`, or have the operator lower THREADBARD_CONTEXT_TOKENS."
    UNSUPPORTED = 1, "does not run on this platform", "The operator should set THREADBARD_MODEL to another."
    NOT_DOWNLOADED = 1, "could not be downloaded", "The operator should check the link to Hugging Face and the disk."
    CRASHED = 1, "stopped unexpectedly", "Try again; if it persists, the operator should check the free memory."

    def __init__(self, attempts: int, reason: str, advice: str) -> None:
        self.attempts = attempts
        self.reason = reason
        self.advice = advice


@dataclass
class AttemptError(Exception):
    fault: Fault
    retry_after: float = 0


# Providers disagree on the status for these, so their wording decides.
WORDINGS = {
    Fault.OVERFLOW: (
        r"ContextWindowExceeded|context.length.exceeded|maximum context length|prompt is too long"
        r"|exceeds? (the )?(available )?context|exceeds the maximum number of tokens|context (length|size) of only"
    ),
    Fault.NO_CREDIT: r"insufficient.(quota|credits|balance)|credit balance is too low",
    Fault.FILTERED: r"ContentPolicyViolation|content.policy|safety system|requires moderation",
    Fault.BAD_KEY: r"AuthenticationError|API key not valid|Missing credentials|Missing \w+ API key",
    Fault.UNKNOWN_MODEL: r"LLM Provider NOT provided|not a valid model ID",
}
STATUSES = {
    401: Fault.BAD_KEY,
    402: Fault.NO_CREDIT,
    403: Fault.BAD_KEY,
    404: Fault.UNKNOWN_MODEL,
    408: Fault.STALLED,
    413: Fault.OVERFLOW,
    429: Fault.BUSY,
}
LOST_CONNECTION = {"APIConnectionError", "TransportError"}


def diagnose(error: BaseException, *, streaming: bool = False) -> AttemptError:
    """What an exception from litellm, or from a stream beneath it, comes to."""
    chain = _chain(error)
    for link in chain:
        if isinstance(link, AttemptError):
            return link
    text = " ".join(f"{type(link).__name__} {getattr(link, 'code', '')} {link}" for link in chain)
    for fault, wording in WORDINGS.items():
        if re.search(wording, text, re.IGNORECASE):
            return AttemptError(fault)
    status = _status(error)
    if status in STATUSES:
        return AttemptError(STATUSES[status], _retry_after(chain))
    if 400 <= status < 500:
        return AttemptError(Fault.BAD_REQUEST)
    if streaming:
        return AttemptError(Fault.CUT)
    if any(kind.__name__ in LOST_CONNECTION for link in chain for kind in type(link).__mro__):
        return AttemptError(Fault.UNREACHABLE)
    return AttemptError(Fault.DOWN, _retry_after(chain))


def _chain(error: BaseException | None) -> list[BaseException]:
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return chain


def _status(error: BaseException) -> int:
    # An error event in a stream has a code, but no status.
    status = str(getattr(error, "status_code", None) or getattr(error, "code", None))
    return int(status) if status.isdecimal() else 500


def _retry_after(chain: list[BaseException]) -> float:
    for link in chain:
        headers = getattr(getattr(link, "response", None), "headers", {})
        if re.fullmatch(r"\d+(\.\d+)?", seconds := headers.get("retry-after", "")):
            return float(seconds)
        if delay := re.search(r'"retryDelay":\s*"(\d+(\.\d+)?)s"', str(link)):  # Gemini's way
            return float(delay[1])
    return 0
