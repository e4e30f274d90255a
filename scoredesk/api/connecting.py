"""A database's address and password as keywords. The engines are loaded only for a database."""

from collections.abc import Iterator
from contextlib import contextmanager

from scoredesk.core.errors import ScoreDeskError
from scoredesk.project.engine_table import DUCKDB


def agree_to(address: str | None, password: str | None) -> str | None:
    """To name an address is to agree to it. Gives it without its secrets, if it is a server's."""
    if not all(one is None or isinstance(one, str) for one in (address, password)):
        raise ScoreDeskError('An address and a password are text, as in `engine="spark"`.')
    if address is None or address.strip().casefold() == DUCKDB:
        if password is not None:
            raise ScoreDeskError("A `password` needs the address of its database.")
        return None
    from scoredesk.engines.addresses import agree

    return agree(address, password)


@contextmanager
def naming_the_keyword() -> Iterator[None]:
    try:
        yield
    except ScoreDeskError as error:
        from scoredesk.engines.addresses import NotAgreed

        if not isinstance(error, NotAgreed):
            raise
        how = f"To connect there, give `open_project` the keyword connect={error.address!r}."
        raise NotAgreed(error.address, error.table, how) from None
