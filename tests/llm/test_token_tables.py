import os
from pathlib import Path

import tiktoken.load
from tiktoken_ext.openai_public import cl100k_base

from bot.llm.token_tables import TABLE_NAME, use_bundled_tables, with_unix_line_ends


def test_tables_with_windows_line_ends_load_without_a_download(tmp_path, monkeypatch):
    use_bundled_tables()
    for table in Path(os.environ["TIKTOKEN_CACHE_DIR"]).iterdir():
        if TABLE_NAME.fullmatch(table.name):
            (tmp_path / table.name).write_bytes(table.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(with_unix_line_ends(tmp_path)))
    monkeypatch.delattr(tiktoken.load, "read_file")  # which would download
    assert len(cl100k_base()["mergeable_ranks"]) == 100_256
