"""Where the files that ship with the bot are."""

from pathlib import Path


def data_dir() -> Path:
    """The starters and prompt texts: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / "starters"
    return installed if installed.is_dir() else package.parent / "data"
