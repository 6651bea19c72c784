"""How the operator's settings apply to one player at their own terminal."""

from bot.settings import Settings, is_builtin


def for_terminal(settings: Settings) -> Settings:
    """Lift the limit on a member's replies, and that on tokens if they are free. Vectors stay on this machine."""
    is_free = all(map(is_builtin, settings.chat_models))
    daily_tokens = 0 if is_free else settings.daily_tokens
    return settings.model_copy(update={"member_daily_replies": 0, "daily_tokens": daily_tokens, "chroma_url": None})
