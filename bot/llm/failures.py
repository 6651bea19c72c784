"""The ways in which a call to a model fails, and what to tell the player about each."""

import enum
import re
from dataclasses import dataclass

from bot.errors import ModelError
from bot.remedies import Remedy

RUN_DOCTOR = "The operator can see why with `threadbard doctor`."


class Fault(enum.Enum):
    """A kind of failure: how many attempts it is worth, what the model did, and what to do about it."""

    BUSY = 3, "is over its rate limit", "Try again in a minute."
    DOWN = 3, "failed on its provider's side", "Try again.", Remedy.CHOOSE_MODEL
    UNREACHABLE = 3, "could not be reached", "Try again; if it persists, the operator should check its server."
    CUT = 3, "broke off in mid-reply", "Try again.", Remedy.CHOOSE_MODEL
    BLANK = 3, "gave an empty reply", "Try again.", Remedy.CHOOSE_MODEL
    STALLED = 2, "stopped answering and timed out", "Try again.", Remedy.CHOOSE_MODEL
    ONLY_REASONING = 2, "spent its whole reply on reasoning and left the rest empty", "Try again.", Remedy.CHOOSE_MODEL
    FILTERED = 1, "was stopped by its provider's content filter", "Reword the post.", Remedy.CHOOSE_MODEL
    BAD_KEY = 1, "was refused: its API key is missing, wrong, expired or not allowed", RUN_DOCTOR
    NO_CREDIT = 1, "has run out of credit, or reached a spending cap", "The operator should check the account."
    UNKNOWN_MODEL = 1, "was not found", "The operator should check its name, which has the form `provider/model`."
    BAD_REQUEST = 1, "rejected the request", RUN_DOCTOR, Remedy.CHOOSE_MODEL
    OVERFLOW = 1, "found the prompt too long", "The operator can lower THREADBARD_CONTEXT_TOKENS.", Remedy.COMPACT
    UNSUPPORTED = 1, "does not run on this platform", "The operator should set THREADBARD_MODEL to another."
    NOT_DOWNLOADED = 1, "could not be downloaded", "The operator should check its name, the network and the disk."
    CANNOT_RUN = (
        1,
        "is not one that the built-in engine can run",
        "The operator should name a chat model of a well-known family, with safetensors weights and a chat template.",
    )
    TOO_LARGE = 1, "does not fit in this machine's memory", "The operator should choose a smaller one."
    CANNOT_SEE = 1, "cannot see pictures", "The operator should choose a model that can."
    CRASHED = 1, "stopped unexpectedly", "Try again; if it persists, the operator should check the free memory."

    def __init__(self, attempts: int, reason: str, advice: str, remedy: Remedy | None = None) -> None:
        self.attempts = attempts
        self.reason = reason
        self.advice = advice
        self.remedy = remedy


@dataclass(repr=False)
class AttemptError(Exception):
    """One attempt has failed. The provider's words can quote a key or the story, so no traceback shows them."""

    fault: Fault
    status: int | None = None
    code: str | None = None  # the provider's name for the error
    words: str = ""
    retry_after: float = 0  # seconds

    def __str__(self) -> str:
        """What is safe to log."""
        labels = {"status": self.status, "code": self.code}
        return ", ".join(f"{label} {value}" for label, value in labels.items() if value)


class ProviderError(ModelError):
    """A call has failed for good. `last_attempt` holds the provider's answer, for `doctor` to redact and show."""

    def __init__(self, message: str, last_attempt: AttemptError, remedy: Remedy | None = None) -> None:
        super().__init__(message, remedy)
        self.last_attempt = last_attempt


class StreamError(Exception):
    """An error event in a stream, in the shape of litellm's exceptions."""

    def __init__(self, event: object) -> None:
        super().__init__(event)
        self.body = event
        self.code = event.get("code") if isinstance(event, dict) else None


# Providers disagree on the status for these, so their wording decides. The first match wins.
WORDINGS = {
    Fault.OVERFLOW: (
        r"ContextWindowExceeded|context.length.exceeded|maximum (context|model|prompt) length"
        r"|(exceeds?|greater than|longer than) (the )?(model's )?(available |maximum )?context"
        r"|exceeds the maximum number of tokens|context (length|size) of only|Cannot truncate prompt"
        r"|context size has been exceeded|exceed_context_size|(prompt|input) is too long"
    ),
    Fault.NO_CREDIT: (
        r"insufficient.(quota|credits|balance)|credit balance is too low|spend(ing)?.(cap|limit)|API usage limits"
        r"|billing.hard.limit|budget.(has.been.)?exceeded|key limit exceeded"
    ),
    Fault.FILTERED: r"ContentPolicyViolation|content.policy|safety system|requires moderation",
    Fault.BAD_KEY: r"AuthenticationError|API key not valid|key (has )?expired|Missing credentials|Missing \w+ API key",
    Fault.UNKNOWN_MODEL: r"LLM Provider NOT provided|not a valid model ID|invalid.model|model.not.(exist|found)",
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
# The fields of an error's JSON that may name it, best first.
CODE_FIELDS = ("code", "status", "type")


def diagnose(error: BaseException, *, streaming: bool = False) -> AttemptError:
    """Classify an exception from litellm, or from a stream beneath it. `streaming` says that the reply had begun."""
    causes = _causes(error)
    text = " ".join(f"{type(cause).__name__} {getattr(cause, 'code', '')} {cause}" for cause in causes)
    status = _status(error)
    disconnected = any(kind.__name__ in LOST_CONNECTION for cause in causes for kind in type(cause).__mro__)
    fault = _fault_by_wording(text) or _fault_by_status(status)
    if fault is None:
        if streaming:
            fault = Fault.CUT
        elif disconnected:
            fault, status = Fault.UNREACHABLE, None  # litellm makes one up
        else:
            fault = Fault.DOWN
    return AttemptError(fault, status=status, code=_code(causes), words=str(error), retry_after=_retry_after(causes))


def _causes(error: BaseException | None) -> list[BaseException]:
    """The error, and those that led to it."""
    causes: list[BaseException] = []
    while error is not None and error not in causes:
        causes.append(error)
        error = error.__cause__ or error.__context__
    return causes


def _fault_by_wording(text: str) -> Fault | None:
    for fault, wording in WORDINGS.items():
        if re.search(wording, text, re.IGNORECASE):
            return fault
    return None


def _fault_by_status(status: int | None) -> Fault | None:
    if status and 400 <= status < 500:
        return STATUSES.get(status, Fault.BAD_REQUEST)
    return None


def _status(error: BaseException) -> int | None:
    # An error event in a stream has a code, but no status.
    status = str(getattr(error, "status_code", None) or getattr(error, "code", None))
    return int(status) if status.isdecimal() else None


def _code(causes: list[BaseException]) -> str | None:
    """Only letters and underscores count as a code, since it is logged."""
    text = " ".join(f"{getattr(cause, 'body', '')} {cause}" for cause in causes)
    for field in CODE_FIELDS:
        codes = re.findall(rf"""["']{field}["']: ?["']([A-Za-z_]{{3,50}})["']""", text)
        for code in codes:
            if code != "error":  # Anthropic's envelope
                return str(code)
    return None


def _retry_after(causes: list[BaseException]) -> float:
    for cause in causes:
        headers = getattr(getattr(cause, "response", None), "headers", {})
        in_header = re.fullmatch(r"(\d+(\.\d+)?)", headers.get("retry-after", ""))
        in_text = re.search(r'"retryDelay":\s*"(\d+(\.\d+)?)s"', str(cause))  # Gemini's way
        seconds = in_header or in_text
        if seconds:
            return float(seconds[1])
    return 0
