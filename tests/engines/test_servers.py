"""PostgreSQL and Spark against a frame. `.ci/engines` starts them and sets SCOREDESK_ENGINES."""

import os
import signal
import socket
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pytest

import scoredesk as sd
from scoredesk.cli import connecting, main
from scoredesk.core.errors import Cancelled, ScoreDeskError
from scoredesk.engines import addresses, resolution
from scoredesk.engines.addresses import NeedsPassword, agree, server_at
from scoredesk.engines.engine import EngineError, TableChanged, TableExists, watched
from scoredesk.jobs import later_engine
from scoredesk.jobs.engine_tables import preview, table_name, tables_at
from tests.engines.accounts import accounts, as_parts, project_on, with_model_of
from tests.engines.servers import Postgres, Spark, soon
from tests.engines.test_monitoring import assert_alike, later_rows
from tests.exports.loans import EVENTS, FILE, TEST_FROM

pytestmark = [
    pytest.mark.skipif(
        not os.environ.get("SCOREDESK_ENGINES"), reason="needs the servers that .ci/engines starts"
    ),
    pytest.mark.filterwarnings("ignore::UserWarning", "ignore:PySpark does not yet"),
]

SECRET = "s3cret/p@ss"
ALL = 1_000_000


@pytest.fixture(autouse=True)
def nothing_agreed(monkeypatch):
    monkeypatch.setattr(addresses, "_agreed", {})


@pytest.fixture(scope="module")
def postgres():
    return Postgres()


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    """ScoreDesk starts it, as configured here: with a Spark Connect server on the loopback."""
    from pyspark.sql import SparkSession

    folder = tmp_path_factory.mktemp("spark")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "sql.warehouse.dir": folder / "warehouse",
        "sql.session.timeZone": "Asia/Tokyo",
        "plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "connect.grpc.binding.address": "127.0.0.1",
        "connect.grpc.binding.port": port,
        "connect.authenticate.token": SECRET,
    }
    flags = "".join(f"--conf spark.{name}={value} " for name, value in settings.items())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_SUBMIT_ARGS", f"{flags}pyspark-shell")
        tables_at(agree("spark"))
        server = Spark(SparkSession.active(), folder)
        server.connect_address = f"sc://localhost:{port}"
        yield server
    SparkSession.active().stop()


@pytest.fixture(params=["postgres", "spark"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def card():
    return project_on(accounts(6000)).fit()


def assert_same_bins(ours, theirs):
    assert ours.project.predictors == theirs.project.predictors
    for name in theirs.project.predictors:
        own, other = (one.project.variables[name].binning for one in (ours, theirs))
        assert own.bins == other.bins, name
        np.testing.assert_allclose(own.tally.matrix, other.tally.matrix, 1e-9, 1e-6, err_msg=name)


def assert_same_scores(ours, theirs, frame):
    """Each variable's points are rounded, so a coefficient's last digits may move one by 1."""
    assert {*ours.project.model.names} == {*theirs.project.model.names}
    own, other = (one.score(frame, points=True) for one in (ours, theirs))
    assert (own - other).filter(like="points_").abs().max().max() <= 1
    assert (own - other)["score"].abs().mean() < 1


def stop_when(condition):
    def progress(*_):
        if condition():
            raise Cancelled

    return progress


@pytest.fixture(scope="module")
def vintages(shared_data):
    frame = sd.read_table(shared_data / FILE)
    set_up = {"event": list(EVENTS), "split_by": "issue_d", "test_from": TEST_FROM}
    return frame, set_up, sd.new_project(frame, "loan_status", **set_up).fit()


@pytest.mark.parametrize("sample_rows", [None, 10_000])
@pytest.mark.parametrize("place", ["folder", "postgres", "spark"])
def test_the_vintages_give_a_frames_bins_and_scores(
    request, vintages, tmp_path, place, sample_rows
):
    frame, set_up, whole = vintages
    if place == "folder":
        data, engine = as_parts(frame, tmp_path / "loans"), "duckdb"
    else:
        server = request.getfixturevalue(place)
        data, engine = server.holding(frame), server.address
    ours = sd.new_project(data, "loan_status", engine=engine, sample_rows=sample_rows, **set_up)
    assert ours.project.data.sampled == bool(sample_rows)
    assert_same_bins(ours, whole)
    assert_same_scores(ours.fit(), whole, frame)


def as_text(frame):
    return frame.assign(
        month=frame["month"].dt.strftime("%d/%m/%Y"),
        income=frame["income"].map("${:,.2f}".format),
        bureau=frame["bureau"].map(lambda one: "none" if one < 0 else f" {one:.0f}"),
        use=(100 * frame["use"]).map("{:.0f}%".format, na_action="ignore").astype("str"),
    )


def test_a_whole_run_with_weights_formulas_exclusions_and_text(server, tmp_path, monkeypatch):
    monkeypatch.setattr(later_engine, "SAMPLE_ROWS", 2000)
    frame, later = as_text(accounts(15_000)), as_text(later_rows())
    set_up = {
        "weight": "weight",
        "split": "60/20/20",
        "derive": {"ratio": "round(income / age)", "of": "upper(home)", "m": "month(month)"},
        "exclude_rows": ["age < 25", "home = '租房' AND use > 0.5"],
    }
    whole = project_on(as_parts(frame, tmp_path / "rows"), **set_up)
    table = server.holding(frame)
    ours = project_on(table, engine=server.address, **set_up)
    assert ours.project.data.sampled
    assert_same_bins(ours, whole)
    whole = whole.fit()
    assert_same_scores(ours.fit(), whole, frame)
    ours = with_model_of(ours, whole)
    own, other = ours.evaluate().table, whole.evaluate().table
    ends = [name for name in other if name.endswith(("_low", "_high"))]
    pd.testing.assert_frame_equal(own.drop(columns=ends), other.drop(columns=ends), rtol=1e-9)
    pd.testing.assert_frame_equal(own[ends], other[ends], atol=1e-4)
    counted = ours.monitor(server.holding(later), engine=server.address, by="year")
    assert_alike(counted, whole.monitor(later, by="year"))
    ours.score_table(table, engine=server.address, into="risk.from_text")
    assert sorted(server.read("risk.from_text")["score"]) == sorted(whole.score(frame)["score"])


def test_an_amount_on_a_grid_has_the_frames_totals_at_its_cuts(server, monkeypatch):
    monkeypatch.setattr(resolution, "MOST_VALUES", 500)
    frame = accounts()[["account_id", "income", "use", "loss", "weight"]]
    frame["income"] += np.random.default_rng(1).random(len(frame)) * 100
    set_up = {"weight": "weight", "ignore": []}
    whole = project_on(frame, "loss", **set_up)
    ours = project_on(server.holding(frame), "loss", engine=server.address, **set_up)
    binning = ours.project.variables["income"].binning
    assert "grid" in binning.proof
    assert len(binning.bins.cuts) > 1
    assert_same_bins(ours, whole.set_cuts("income", binning.bins.cuts))


def test_a_table_that_fits_in_the_sample_gives_the_frames_scores(server, card):
    frame = accounts(6000)
    ours = project_on(server.table_of(frame), engine=server.address, sample_rows=None)
    assert not ours.project.data.sampled
    assert_same_bins(ours, card)
    pd.testing.assert_frame_equal(ours.fit().score(frame), card.score(frame))


def test_each_type_and_odd_names_of_postgresql(postgres):
    name = 'risk."a.b ""c"" %s 表"'
    postgres.run(
        f"""CREATE TYPE risk.mood AS ENUM ('low', 'high'); CREATE DOMAIN risk.age AS int2;
        CREATE TABLE {name} AS SELECT n AS account_id, (n % 3 = 0 OR n % 10 = 7) AS bad,
        (n % 10 / 10.0)::float4 AS "x.y", (ARRAY['low', 'high'])[1 + n % 2]::risk.mood AS "o'""k",
        (ARRAY[1.25, 'NaN', 3])[1 + n % 3]::numeric AS "100%", (n % 7)::risk.age AS "年龄",
        (ARRAY['a', E'b"\\n,', NULL])[1 + n % 3]::char(6) AS "%(x)s",
        (ARRAY['2024-01-31 23:30-02', 'infinity'])[1 + n % 2]::timestamptz AS seen,
        (ARRAY['2024-02-29', '-infinity'])[1 + n % 2]::date AS day
        FROM generate_series(0, 5999) AS n;
        ALTER ROLE postgres SET TimeZone = 'Asia/Tokyo'; ALTER ROLE postgres SET DateStyle = SQL"""
    )
    try:
        address, parts = agree(postgres.address), ("risk", 'a.b "c" %s 表')
        assert parts == table_name(name)
        assert parts in tables_at(address)
        first = preview(address, parts).frame
        narrow = server_at(address).fetch("SELECT 0.7::float4 AS x")
        derive = {"m": "month(seen) + year(day)"}
        ours, whole = (
            project_on(name, engine=address, sample_rows=rows, ignore=[], derive=derive)
            for rows in (1000, ALL)
        )
    finally:
        postgres.run("ALTER ROLE postgres RESET ALL")
    assert narrow.schema.types == [pa.float32()]
    assert first.iloc[0].tolist() == [
        *(0, True, 0, "low", 1.25, 0, "a"),
        *(pd.Timestamp("2024-02-01 01:30"), pd.Timestamp("2024-02-29")),
    ]
    assert first.columns[first.iloc[1].isna()].tolist() == ["100%", "seen", "day"]
    assert first["x.y"][7] == 0.7
    assert len(whole.project.predictors) >= 6
    assert_same_bins(ours, whole)


def test_each_type_and_odd_names_of_spark_in_the_users_session(spark, tmp_path):
    session = spark.session
    session.sql(
        """SELECT id AS account_id, id % 3 = 0 OR id % 10 = 7 AS bad,
        CAST(id % 10 / 10 AS FLOAT) AS `x.y`, CAST(id % 4 / 4 AS DECIMAL(9, 2)) AS `o'``k %s`,
        IF(id % 3 = 1, DOUBLE('NaN'), id % 5) AS `年龄`, IF(id % 2 = 0, 'a\\\\', NULL) AS text,
        TIMESTAMP '2024-01-31 23:30:00-02:00' AS seen, DATE '2024-02-29' AS day FROM RANGE(6000)"""
    ).withColumnRenamed("text", "${spark.app.name}").createOrReplaceTempView("odd")
    before = session.conf.getAll
    first = preview(agree("spark"), ("odd",)).frame
    ours, whole = (project_on("odd", engine="spark", sample_rows=n, ignore=[]) for n in (1000, ALL))
    assert first.iloc[0].tolist() == [
        *(0, True, 0, 0, 0, "a\\"),
        *(pd.Timestamp("2024-02-01 01:30"), pd.Timestamp("2024-02-29")),
    ]
    assert first.columns[first.iloc[1].isna()].tolist() == ["年龄", "${spark.app.name}"]
    assert first["x.y"][7] == 0.7
    assert_same_bins(ours, whole)
    whole.fit().score_table("odd", tmp_path / "out.parquet", engine="spark")
    assert {*pd.read_parquet(tmp_path / "out.parquet")["seen"]} == {
        pd.Timestamp("2024-02-01 01:30Z")
    }
    assert session.conf.getAll == before
    assert before["spark.sql.session.timeZone"] == "Asia/Tokyo"
    assert type(session).active() is session
    assert session.sparkContext.getLocalProperty("spark.jobGroup.id") is None
    session.catalog.dropTempView("odd")


def test_a_local_spark_listens_only_on_the_loopback(spark):
    context = spark.session.sparkContext
    sockets = psutil.Process(context._gateway.proc.pid).net_connections()
    hosts = {one.laddr.ip.removeprefix("::ffff:") for one in sockets if one.status == "LISTEN"}
    assert hosts == {"127.0.0.1"}
    assert context.uiWebUrl is None


@pytest.mark.parametrize("output", ["out.csv", "out.parquet", "risk.scored"])
def test_a_scored_table_has_the_frames_columns(server, card, tmp_path, output):
    frame = accounts(3000, seed=2).assign(n=range(3000), score="theirs")
    card = card.set_grades({"A": 0.03, "B": 0.1, "C": 1}).set_cutoff(540)
    extras = {"points": True, "reasons": 2, "grade": True, "decision": True, "bins": True}
    table, path = server.holding(frame), tmp_path / output
    if output == "risk.scored":
        scored = card.score_table(table, engine=server.address, into=output, **extras)
        found = server.read(output)
    else:
        scored = card.score_table(table, path, engine=server.address, **extras)
        found = pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)
    wanted = card.score(frame, **extras).rename(columns={"score": "score_2"})
    assert (scored.rows, scored.columns) == (3000, tuple(wanted))
    assert list(found) == [*frame, *wanted]
    found = found.sort_values("n", ignore_index=True)
    assert found["home"].fillna("").tolist() == frame["home"].fillna("").tolist()
    for name, column in wanted.items():
        if column.dtype.kind in "if":
            np.testing.assert_allclose(found[name].astype(float), column, 1e-12)
        else:
            assert list(found[name].fillna("")) == list(column.astype("str").fillna(""))


def test_a_long_numeric_keeps_its_digits_in_a_file(postgres, card, tmp_path):
    table = postgres.holding(frame := accounts(30))
    postgres.run(
        f"ALTER TABLE {table} ALTER use TYPE numeric, ALTER income TYPE numeric(12, 2), "
        "ADD loan numeric DEFAULT 12345678901234567891"
    )
    card.score_table(table, tmp_path / "out.csv", engine=postgres.address)
    found = pd.read_csv(tmp_path / "out.csv", dtype={"loan": str})
    assert {*found["loan"]} == {"12345678901234567891"}
    assert found["score"].tolist() == card.score(frame)["score"].tolist()


def test_a_table_is_replaced_only_when_asked_and_never_the_source(server, tmp_path, capsys):
    own, new, old = (server.table_of(accounts(rows)) for rows in (3000, 60, 9))
    path = tmp_path / "card.scoredesk"
    project_on(own, engine=server.address).fit().save(path)
    server.run(f"CREATE VIEW risk.over_old AS SELECT * FROM {old}")

    def score(table, into, *flags):
        addresses._agreed.clear()
        status = main(
            ["score", str(path), table, "--engine", server.address, "--into", into, *flags]
        )
        return status, capsys.readouterr().err

    before = server.contents()
    for table, into, flags, words in (
        (new, old, [], "add --replace"),
        (new, new, ["--replace"], "holds the rows to score"),
        (new, own, ["--replace"], "the project's own"),
        ("risk.over_old", old, ["--replace"], old.partition(".")[2]),
    ):
        status, told = score(table, into, *flags)
        assert (status, told.count("\n")) == (2, 1)
        assert words in told
    assert server.contents() == before
    server.run("DROP VIEW risk.over_old")
    assert len(server.read(old)) == 9
    assert score(new, old, "--replace") == (0, f"Scored 60 rows into {old}\n")
    assert len(server.read(old)["score"]) == 60


def test_a_write_that_fails_or_is_cancelled_leaves_all_as_it_was(server):
    old = server.table_of(accounts(9))
    engine, before = server_at(agree(server.address)), server.contents()
    failing = f"SELECT 1 / (account_id - 1002) AS x FROM {old}"
    for name in (table_name(old), ("risk", "never")):
        with pytest.raises(EngineError, match=r"(?i)by.zero"):
            watched(engine.creating(name, failing, True, []), stop_when(lambda: False))
        slow = f"SELECT CAST(asleep AS VARCHAR(99)) AS x FROM ({server.slow}) AS t"
        with pytest.raises(Cancelled):
            watched(engine.creating(name, slow, True, []), stop_when(server.busy))
        assert soon(lambda: not server.busy())
    with pytest.raises(TableExists):
        watched(engine.creating(table_name(old), failing, False, []), stop_when(lambda: False))
    assert server.contents() == before
    assert len(server.read(old)) == 9


def test_a_partition_of_the_source_is_not_replaced(postgres, card):
    rows = postgres.holding(accounts(30))
    postgres.run(
        f"CREATE TABLE risk.parted (LIKE {rows}) PARTITION BY RANGE (age);"
        f"ALTER TABLE risk.parted ATTACH PARTITION {rows} DEFAULT"
    )
    with pytest.raises(ScoreDeskError, match="partition"):
        card.score_table("risk.parted", engine=postgres.address, into=rows, replace=True)
    assert len(postgres.read("risk.parted")) == 30


def test_cancelling_stops_the_query_on_the_server(server):
    engine = server_at(agree(server.address))
    with pytest.raises(Cancelled):
        engine.fetch(server.slow, stop_when(server.busy))
    assert soon(lambda: not server.busy())
    with pytest.raises(Cancelled):
        list(engine.stream(server.slow, stop_when(server.busy)))
    assert soon(lambda: not server.busy())
    assert engine.fetch("SELECT 7 AS x").to_pydict() == {"x": [7]}


def test_spark_tells_its_progress_and_marks_a_cancelled_job_as_failed(spark):
    jobs = []

    def progress(done, total):
        jobs.extend(spark.busy())
        if 0 < done < total:
            raise Cancelled

    with pytest.raises(Cancelled):
        server_at(agree("spark")).fetch(spark.slow.replace("000, 1, 4000", ", 1, 100", 1), progress)
    tracker = spark.session.sparkContext.statusTracker()
    assert soon(lambda: tracker.getJobInfo(jobs[-1]).status == "FAILED")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "Ctrl-C"])
def test_a_signal_cancels_the_query(postgres, number):
    postgres.run("CREATE OR REPLACE VIEW risk.slow AS SELECT 1 AS bad FROM pg_sleep(100)")
    command = ["bin", "risk.slow", "--engine", postgres.address, "--target", "bad"]
    with subprocess.Popen(
        [sys.executable, "-m", "scoredesk", *command],
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as program:
        assert soon(postgres.busy)
        program.send_signal(number)
    assert program.returncode == (130 if number == signal.SIGINT else -number)
    assert not postgres.busy()


def test_a_lost_connection_is_an_error_and_the_next_query_connects(postgres):
    engine = server_at(agree(postgres.address))

    def cut(*_):
        for (process,) in postgres.busy():
            postgres.run(f"SELECT pg_terminate_backend({process})")

    with pytest.raises(EngineError, match="connection to PostgreSQL was lost"):
        engine.fetch(postgres.slow, cut)
    assert engine.fetch("SELECT 7 AS x").to_pydict() == {"x": [7]}


def test_a_server_that_never_answers_times_out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mute")
    with socket.socket(socket.AF_UNIX) as mute:
        mute.bind(str(folder / ".s.PGSQL.5432"))
        mute.listen()
        with pytest.raises(EngineError, match=r"Cannot connect.*timeout"):
            tables_at(agree(f"postgresql://me@/db?host={folder}&port=5432&connect_timeout=2"))


def test_a_changed_table_is_noticed(server, tmp_path):
    frame = accounts(6000)[["account_id", "age", "bad"]]
    table = server.table_of(frame)
    ours = project_on(table, engine=server.address, sample_rows=1000, ignore=[])
    ours.save(path := tmp_path / "card.scoredesk")
    assert sd.explore(path, connect=server.address).project.data == ours.project.data
    server.run(f"INSERT INTO {table} VALUES (1, 30, 1)")
    with pytest.raises(TableChanged, match="had 6,000 rows, and has 6,001"):
        ours.derive("twice", "2 * age")
    with pytest.raises(ScoreDeskError, match="has changed since the project was saved"):
        sd.explore(path, connect=server.address)


def test_reading_cannot_write(postgres):
    postgres.run("CREATE SEQUENCE risk.counter")
    with pytest.raises(EngineError, match="read-only transaction"):
        server_at(agree(postgres.address)).fetch("SELECT nextval('risk.counter')")


@pytest.fixture(scope="module")
def guarded(postgres):
    """A role that needs a password, and may only read one table."""
    rules = Path(postgres.run("SHOW hba_file")[0][0])
    rules.write_text(f"local all guarded scram-sha-256\n{rules.read_text()}")
    postgres.run("SELECT pg_reload_conf()")
    table = postgres.holding(accounts(6000))
    postgres.run(
        f"DROP ROLE IF EXISTS guarded; CREATE ROLE guarded LOGIN PASSWORD '{SECRET}';"
        f"GRANT USAGE ON SCHEMA risk TO guarded; GRANT SELECT ON {table} TO guarded;"
        "REVOKE TEMPORARY ON DATABASE postgres FROM PUBLIC"
    )
    return postgres.as_role("guarded"), table


def test_a_role_that_only_reads_suffices_and_its_password_is_kept_nowhere(guarded, card, tmp_path):
    address, table = guarded
    for password, words in ((None, "asks for a password"), ("s3cret?", "refused the password")):
        with pytest.raises(NeedsPassword, match=words) as refused:
            project_on(table, engine=address, password=password)
        assert "s3cret" not in repr(refused.value)
        assert refused.value.__context__ is None
    typed = address.replace("guarded@", "guarded:s3cret%2Fp%40ss@")
    ours = project_on(table, engine=typed, sample_rows=2000)
    assert_same_bins(ours, card)
    assert tables_at(address) == [table_name(table)]
    ours = ours.fit()
    ours.save(tmp_path / "card.scoredesk")
    ours.export(tmp_path / "report.html")
    ours.export(tmp_path / "card.sql")
    ours.score_table(table, tmp_path / "out.csv", engine=address)
    with pytest.raises(EngineError, match="permission denied"):
        ours.score_table(table, engine=address, into="risk.forbidden")
    texts = [repr(ours), repr(ours.project), *map(Path.read_text, tmp_path.iterdir())]
    assert [text for text in texts if "s3cret" in text] == []


def test_the_command_line_asks_for_agreement_and_a_password(guarded, tmp_path, capsys, monkeypatch):
    (address, table), path = guarded, str(tmp_path / "card.scoredesk")

    def run(*command):
        addresses._agreed.clear()
        return main(command), capsys.readouterr().err

    start = "bin", table, "--engine", address, "--target=bad", "--ignore=loss", "--ignore=state"
    status, told = run(*start)
    assert status == 2
    assert "PGPASSWORD" in told
    with monkeypatch.context() as patch:
        patch.setenv("PGPASSWORD", SECRET)
        assert run(*start, "-o", path)[0] == 0
        assert run("fit", path)[0] == 2
    (passwords := tmp_path / "pgpass").write_text(f"*:*:*:guarded:{SECRET}\n")
    passwords.chmod(0o600)
    with monkeypatch.context() as patch:
        patch.setenv("PGPASSFILE", str(passwords))
        assert run("fit", path, "--connect", address)[0] == 0
    typed = iter(["wrong", SECRET])
    monkeypatch.setattr(connecting, "getpass", lambda _: next(typed))
    monkeypatch.setattr(connecting, "_on_a_terminal", lambda: True)
    monkeypatch.setattr(sys.stdin, "readline", lambda: "y\n", raising=False)
    status, told = run("evaluate", path)
    assert (status, list(typed)) == (0, [])
    assert f"at {address}. Connect there?" in told


def test_spark_connect(spark, card, tmp_path):
    address, frame = spark.connect_address, accounts(6000)
    table = spark.table_of(frame)
    with pytest.raises(NeedsPassword):
        tables_at(agree(address))
    ours = project_on(table, engine=f"{address}/;token=s3cret%2Fp%40ss", sample_rows=2000)
    assert ours.project.data.engine.address == address
    assert_same_bins(ours, card)
    wanted = sorted(card.score(frame)["score"])
    card.score_table(table, tmp_path / "out.csv", engine=address)
    assert sorted(pd.read_csv(tmp_path / "out.csv")["score"]) == wanted
    card.score_table(table, engine=address, into="risk.connected")
    assert sorted(spark.read("risk.connected")["score"]) == wanted
    with pytest.raises(Cancelled):
        server_at(address).fetch(spark.slow, stop_when(spark.busy))
    assert soon(lambda: not spark.busy())


@pytest.mark.parametrize(
    ("server", "target", "keywords"),
    [
        ("postgres", "bad", {"group": "account_id"}),
        ("postgres", "loss", {"weight": "weight"}),
        ("postgres", "state", {}),
        ("spark", "bad", {"group": "account_id"}),
    ],
    indirect=["server"],
)
def test_later_rows_are_monitored_where_they_lie(server, monkeypatch, target, keywords):
    monkeypatch.setattr(later_engine, "SAMPLE_ROWS", 2000)
    earlier = accounts(6000)
    project = project_on(earlier, target, **keywords).fit()
    both = pd.concat([earlier, later_rows(3000)], ignore_index=True)
    table = server.table_of(both)
    found = project.monitor(table, engine=server.address, by="year", start="2023-03-15")
    roughly = ("p_value", "_p", "_low", "_high") if keywords else ()
    assert_alike(found, project.monitor(both, by="year", start="2023-03-15"), roughly)
    assert "sealed test sample" in found.notes[0]
    if target == "bad":
        counted = project.calibrate(table, engine=server.address, slope=True)
        assert counted.project.scaling == project.calibrate(both, slope=True).project.scaling


def test_spark_starts_again_after_its_java_has_died(spark):
    """The last, since the fixture's session goes with it."""
    engine, java = server_at(agree("spark")), spark.session.sparkContext._gateway.proc

    def kill(*_):
        if java.poll() is None and spark.busy():
            java.kill()
            java.wait()

    with warnings.catch_warnings(action="ignore"), pytest.raises(EngineError):
        engine.fetch(spark.slow, kill)
    assert engine.fetch("SELECT 7 AS x").to_pydict() == {"x": [7]}
