"""Which databases the user has agreed to connect to, and their passwords, in memory alone."""

from urllib.parse import unquote, urlsplit

from scoredesk.engines.engine import Engine, EngineError

_agreed: dict[str, str | None] = {}


class NotAgreed(EngineError):
    """A project names an `address` to which the user has not yet agreed to connect."""

    def __init__(self, address: str) -> None:
        super().__init__(address)
        self.address = address

    def __str__(self) -> str:
        return f"This project's rows lie at {self.address}. Agree to connect there first."


class NeedsPassword(EngineError):
    """The server at `address` asks for a password, or has refused the one given."""

    def __init__(self, address: str, cause: str) -> None:
        super().__init__(address, cause)
        self.address, self._cause = address, cause

    def __str__(self) -> str:
        return self._cause


def agree(typed: str, password: str | None = None) -> str:
    """Allow connections to an address that the user has named. Gives it without any password."""
    parts = urlsplit(typed.strip())
    address = (
        typed.strip().replace(f":{parts.password}@", "@", 1) if parts.password else typed.strip()
    )
    _agreed[address] = (
        password or (parts.password and unquote(parts.password)) or _agreed.get(address)
    )
    return address


def is_agreed(address: str) -> bool:
    return address in _agreed


def server_at(address: str) -> Engine:
    if not is_agreed(address):
        raise NotAgreed(address)
    raise EngineError(f"{address} is the address of no engine that ScoreDesk knows.")
