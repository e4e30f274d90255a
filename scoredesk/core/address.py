"""A database's address, parted into what may be saved and shown, and what may not."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from scoredesk.core.errors import ScoreDeskError

SPARK = "spark"

# Any parameter that is not listed here may be a secret.
_PLAIN_IN_POSTGRES = re.compile(
    "host(addr)?|port|dbname|user|service|passfile|application_name|connect_timeout"
    "|ssl(mode|cert|key|rootcert|crl|sni|negotiation)|channel_binding|require_auth|requirepeer"
    "|gssencmode|krbsrvname|target_session_attrs|load_balance_hosts"
)
_PLAIN_IN_SPARK = re.compile("use_ssl|user_id|user_agent|x-databricks-cluster-id")
_HOST = r"(?:\[[0-9A-Fa-f:.]+\]|[\w.%-]*)(?::[0-9]{1,5})?"
_POSTGRES = re.compile(
    r"(?P<scheme>postgres(?:ql)?://)(?:(?P<user>[^:/?;=&]*)(?::(?P<password>[^/?]*))?@)?"
    rf"(?P<place>{_HOST}(?:,{_HOST})*(?:/[^?@;=&]*)?)(?:\?(?P<parameters>[^@]*))?"
)
_CONNECT = re.compile(rf"(?P<place>sc://(?=[\w\[]){_HOST})(?:/?;(?P<parameters>.*)|/)?")
# It quotes nothing, since any part of an address that is not understood may be a password.
_UNKNOWN = (
    "An engine is duckdb, spark, sc://host:port or postgresql://user@host:port/database. "
    "Within a part of an address, write a space as %20, @ as %40, / as %2F and ? as %3F."
)


@dataclass(frozen=True)
class Address:
    """`shown` holds no secret. `secrets` are the parameters that were taken out of it."""

    shown: str
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def is_spark(self) -> bool:
        return self.shown == SPARK or self.shown.startswith("sc://")


def parse_address(typed: str) -> Address:
    typed = typed.strip()
    if typed.casefold() == SPARK:
        return Address(SPARK)
    if found := _POSTGRES.fullmatch(typed):
        plain, secrets = _parted(found["parameters"], "&", _PLAIN_IN_POSTGRES)
        if found["password"]:
            secrets["password"] = unquote(found["password"])
        user = f"{found['user']}@" if found["user"] else ""
        shown = f"{found['scheme']}{user}{found['place']}" + (plain and f"?{plain}")
    elif found := _CONNECT.fullmatch(typed):
        plain, secrets = _parted(found["parameters"], ";", _PLAIN_IN_SPARK)
        shown = found["place"] + (plain and f"/;{plain}")
    # What the user is asked to agree to must look like what it is.
    if not found or not shown.isprintable() or " " in shown:
        raise ScoreDeskError(_UNKNOWN)
    return Address(shown, secrets)


def _parted(
    parameters: str | None, separator: str, plain: re.Pattern[str]
) -> tuple[str, dict[str, str]]:
    kept, secrets = [], {}
    for parameter in filter(None, (parameters or "").split(separator)):
        name, equals, value = map(unquote, parameter.partition("="))
        if not equals or (plain.fullmatch(name) and "=" in value):
            raise ScoreDeskError(_UNKNOWN)
        if plain.fullmatch(name):
            kept.append(parameter)
        else:
            secrets[name] = value
    return separator.join(kept), secrets


def without_secrets(message: str) -> str:
    """For a message that may quote an address which was typed in the wrong place."""

    def shown(found: re.Match[str]) -> str:
        try:
            secret = bool(parse_address(found[0]).secrets)
        except ScoreDeskError:
            secret = bool(re.search(r"/[^/]*:[^/].*@|=", found[0]))
        return f"{found[1]}://…" if secret else found[0]

    return re.sub(r"\b(postgres(?:ql)?|sc):[/\\]\S*", shown, message)
