"""Getting a Spark session of ScoreDesk's own, whose settings touch nobody else's."""

import os
import threading
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from pyspark import SparkConf, SparkContext
from pyspark.sql import SparkSession, is_remote

_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    # Or ${x} in a name would be filled in, from the environment among other places.
    "spark.sql.variable.substitute": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.parser.quotedRegexColumnNames": "false",
    # Rows that are streamed pass through the driver a partition at a time.
    "spark.sql.files.maxPartitionBytes": "32m",
}
_LOCAL = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
}
# The user's configuration may say otherwise.
_QUIET = {
    "spark.app.name": "ScoreDesk",
    "spark.log.level": "OFF",
}
_SECONDS_TO_CONNECT = 10
_starting = threading.Lock()


def beside_the_active_session() -> Any:
    """A copy of it, with its temporary views. If there is none, one is started as configured."""
    with _starting:
        _forget_a_dead_java()
        theirs = SparkSession.builder.config(map=_start_up_settings()).getOrCreate()
    if not hasattr(theirs, "_jsparkSession"):  # it is one of Spark Connect
        return _set_up(theirs.cloneSession())
    return _set_up(SparkSession(theirs.sparkContext, theirs._jsparkSession.cloneSession()))


def through_connect(address: str, hidden: Mapping[str, str]) -> Any:
    # Not by the builder, which would put the whole process into Connect's mode.
    import grpc
    from pyspark.sql.connect.client import DefaultChannelBuilder
    from pyspark.sql.connect.client.retries import DefaultPolicy
    from pyspark.sql.connect.session import SparkSession as ConnectSession

    further = "".join(f";{name}={quote(value, safe='')}" for name, value in hidden.items())
    channels = DefaultChannelBuilder(f"{address}{'' if ';' in address else '/'}{further}")
    with channels.toChannel() as channel:
        try:
            grpc.channel_ready_future(channel).result(_SECONDS_TO_CONNECT)
        except grpc.FutureTimeoutError:
            raise ConnectionError(f"no answer in {_SECONDS_TO_CONNECT} seconds") from None
    # Its own policy would try a lost server for ten minutes.
    session = ConnectSession(channels)
    session.client.set_retry_policies([DefaultPolicy(max_retries=4)])
    return _set_up(session)


def _set_up(session: Any) -> Any:
    for name, value in _SETTINGS.items():
        session.conf.set(name, value)
    return session


def _start_up_settings() -> dict[str, str]:
    if (
        SparkContext._active_spark_context is not None
        or is_remote()
        or "SPARK_REMOTE" in os.environ
    ):
        return {}
    SparkContext._ensure_initialized()  # only Java reads spark-defaults.conf
    configured = SparkConf()
    settings = {name: value for name, value in _QUIET.items() if not configured.contains(name)}
    master = configured.get("spark.master", "local[*]")
    settings["spark.ui.showConsoleProgress"] = "false"  # PySpark itself asks for it
    return settings | (_LOCAL if master.startswith("local") else {})


def _forget_a_dead_java() -> None:
    """PySpark would go on calling it, as after it has run out of memory."""
    java = getattr(SparkContext._gateway, "proc", None)
    if java is not None and java.poll() is not None:
        SparkContext._gateway = SparkContext._jvm = SparkContext._active_spark_context = None
        SparkSession._instantiatedSession = SparkSession._activeSession = None
