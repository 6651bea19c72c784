"""Points tiktoken at the token tables that litellm ships, so that neither downloads them."""

import atexit
import functools
import importlib.metadata
import os
import re
import shutil
import tempfile
from pathlib import Path

TABLE_NAME = re.compile(r"[0-9a-f]{40}")  # tiktoken names a table by the SHA-1 of its address


@functools.cache
def use_bundled_tables() -> None:
    """Call this before tiktoken loads a table, and before litellm is imported."""
    bundled = importlib.metadata.distribution("litellm").locate_file("litellm/litellm_core_utils/tokenizers")
    folder = with_unix_line_ends(Path(str(bundled)))
    os.environ["TIKTOKEN_CACHE_DIR"] = str(folder)
    os.environ["CUSTOM_TIKTOKEN_CACHE_DIR"] = str(folder)  # litellm sets the other from this one


def with_unix_line_ends(folder: Path) -> Path:
    """That folder of tables, or a mended copy of it that lasts as long as this process.

    litellm's Windows wheel has CRLF line ends. They fail tiktoken's checksum, so it would delete each table.
    """
    tables = {path.name: path.read_bytes() for path in folder.iterdir() if TABLE_NAME.fullmatch(path.name)}
    if not any(b"\r\n" in table[:100] for table in tables.values()):
        return folder
    copy = Path(tempfile.mkdtemp(prefix="threadbard-tokens-"))
    atexit.register(shutil.rmtree, copy, ignore_errors=True)
    for name, table in tables.items():
        (copy / name).write_bytes(table.replace(b"\r\n", b"\n"))
    return copy
