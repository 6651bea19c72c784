"""Why a model stopped writing, from each provider's word for it."""

import enum


class Finish(enum.Enum):
    """Each value is one of OpenAI's finish reasons, so that it can pass through litellm's types."""

    WHOLE = "stop"
    TOKEN_LIMIT = "length"
    FILTERED = "content_filter"
    # OpenAI has no word for these two. No tools are ever offered, so its words for calling them are free.
    WINDOW_FULL = "function_call"
    FAILED = "tool_calls"


WORDS = {
    Finish.WHOLE: "stop end end_turn stop_sequence eos eos_token end_of_text complete completed finished normal",
    Finish.TOKEN_LIMIT: "length max_tokens max_output_tokens",
    Finish.FILTERED: (
        "content_filter content_filtered refusal safety sensitive recitation blocklist prohibited_content spii"
        " language other image_safety escalation guardrail_intervened error_toxic"
    ),
    Finish.WINDOW_FULL: "function_call model_length model_context_window_exceeded",
    Finish.FAILED: "error abort network_error insufficient_system_resource malformed_response malformed_function_call",
}
FINISH_BY_WORD = {word: finish for finish, words in WORDS.items() for word in words.split()}


def read_finish(reason: object) -> Finish | None:
    """None while the model is still writing. An unknown reason is a failure, as half a text must not pass for whole."""
    if reason in (None, "", "null"):
        return None
    return FINISH_BY_WORD.get(str(reason).lower(), Finish.FAILED)
