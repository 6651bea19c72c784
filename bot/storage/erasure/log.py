"""A record of every erasure, so that restoring a backup does not undo one.

It holds ids and times only. It lies outside the databases, which a restore replaces, and each record is a file of
its own, so that two processes can write to it and damage to one record spares the others.
"""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, Field

from bot.errors import StorageError
from bot.storage.erasure.targets import OfChannel, OfMember, OfServer, OfSessions, Target


class Erasure(BaseModel):
    """What was erased, where and when. With no sessions, channel or member, it is the whole server."""

    id: str = Field(default_factory=lambda: secrets.token_hex(8), pattern="^[0-9a-f]+$")
    at: float = Field(default_factory=time.time)
    guild: int | None  # None stands for every server
    sessions: tuple[str, ...] | None = None
    channel: int | None = None
    member: int | None = None

    @classmethod
    def of(cls, guild: int | None, target: Target) -> "Erasure":
        match target:
            case OfSessions():
                return cls(guild=guild, sessions=target.ids)
            case OfChannel():
                return cls(guild=guild, channel=target.id)
            case OfMember():
                return cls(guild=guild, member=target.id)
            case OfServer():
                return cls(guild=guild)

    @property
    def target(self) -> Target:
        if self.sessions is not None:
            return OfSessions(self.sessions)
        if self.channel is not None:
            return OfChannel(self.channel)
        if self.member is not None:
            return OfMember(self.member)
        return OfServer()


class ErasureLog:
    """The erasures that were made, and those that the operator has asked the running bot to make."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def record(self, erasure: Erasure) -> None:
        self._write(f"{erasure.id}.json", erasure.model_dump_json())

    def since(self, moment: float) -> list[Erasure]:
        """The recorded erasures that are newer than that, oldest first."""
        newer = [erasure for erasure in self._read("*.json") if erasure.at >= moment]
        return sorted(newer, key=lambda erasure: erasure.at)

    def files(self) -> list[Path]:
        """The records, for a backup."""
        return sorted(self._folder.glob("*.json"))

    def adopt(self, other: "ErasureLog") -> None:
        """Add the records of a backup's log that this one lacks."""
        known = {path.stem for path in self.files()}
        for erasure in other.since(0):
            if erasure.id not in known:
                self.record(erasure)

    def request(self, erasure: Erasure) -> None:
        """Ask the running bot for an erasure. The request outlasts a restart."""
        self._write(f"{erasure.id}.request", erasure.model_dump_json())

    def requests(self) -> list[Erasure]:
        return self._read("*.request")

    def answer(self, request: Erasure, failure: str = "") -> None:
        """Close a request, saying what went wrong if anything did."""
        with _explained():
            (self._folder / f"{request.id}.request").unlink()
        self._write(f"{request.id}.answer", failure)

    def take_answer(self, request: Erasure) -> str | None:
        """What went wrong, which is empty after a success. None until the bot has answered."""
        path = self._folder / f"{request.id}.answer"
        if not path.exists():
            return None
        failure = path.read_text(encoding="utf-8")
        path.unlink()
        return failure

    def _read(self, pattern: str) -> list[Erasure]:
        erasures = []
        for path in sorted(self._folder.glob(pattern)):
            try:
                with _explained():
                    erasures.append(Erasure.model_validate_json(path.read_bytes()))
            except ValueError:
                raise StorageError(
                    f"The record of an erasure, {path}, is damaged. Delete it to go on without that erasure."
                ) from None
        return erasures

    def _write(self, name: str, text: str) -> None:
        """Write a file that appears whole or not at all."""
        path = self._folder / name
        draft = path.with_suffix(".new")
        with _explained():
            self._folder.mkdir(exist_ok=True)
            with draft.open("w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"The log of erasures cannot be used: {error.strerror}. The operator should check the disk."
        ) from error
