"""How the operator's settings apply to one player at their own terminal."""

from bot.settings import BUILTIN_MODEL, Settings


def chat_models(settings: Settings) -> list[str]:
    """Every model that may be asked to write."""
    return list(dict.fromkeys(filter(None, (*settings.listed_models, settings.summary_model, settings.fallback_model))))


def for_terminal(settings: Settings) -> Settings:
    """Nobody has to be left their share, so only the limit on tokens stays, and only if they can cost money."""
    is_free = chat_models(settings) == [BUILTIN_MODEL]
    daily_tokens = 0 if is_free else settings.daily_tokens
    return settings.model_copy(update={"member_daily_replies": 0, "daily_tokens": daily_tokens, "chroma_url": None})
