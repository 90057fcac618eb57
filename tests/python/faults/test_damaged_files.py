"""Raw files that are damaged, or change while they are read. dbt adds nothing here, so it is not run."""

import gzip
import hashlib
import os

import duckdb
import pytest

from survhouse import SurvhouseError, check
from survhouse.ingest.files import raw_tables, settings_for
from survhouse.ingest.integrity import checksum
from survhouse.warehouse import raw_store
from survhouse.warehouse.raw_store import read_once
from survhouse.warehouse.steps import Step

PATIENT = "98765432"
ROW = f"{PATIENT},Chart,HR,80,2290-03-04T05:06:07Z\n"
TEXT = ("CSN,Source,Measure,Value,Time\n" + ROW * 500).encode()
# Level 0 stores the text as it is, so that a test can choose what the damage turns it into.
WHOLE = gzip.compress(TEXT, compresslevel=0)
DAMAGED = {
    "into another number": WHOLE.replace(b",80,", b",90,", 1),
    "into a bad row": WHOLE.replace(b",80,", b",8x,", 1),
    "in the header": WHOLE.replace(b"Value", b"Vxlue"),
    "cut within a row": WHOLE[: len(WHOLE) // 2],
    "cut after a row": WHOLE[: -8 - 9 * len(ROW)],
    "cut before the checksum": WHOLE[:-8],
    "a login page": b"<html>Please log in</html>",
}


@pytest.fixture
def con():
    with duckdb.connect() as con:
        yield con.execute("create schema shared")


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "numerics.csv.gz"
    path.write_bytes(WHOLE)
    return path


def parse(con, path, sql="select value from numerics"):
    table = raw_tables(settings_for("mcmed", {"raw_dir": str(path.parent)}))["numerics"]
    return read_once(con, Step(con, "shared", "memory.main.parsed", sql), table, "numerics")


def values(con):
    return con.sql("select value, count(*) from parsed group by all order by all").fetchall()


def publish(path):
    (path.parent / "SHA256SUMS.txt").write_text(
        f"{hashlib.sha256(path.read_bytes()).hexdigest()} {path.name}\n"
    )


@pytest.mark.parametrize("is_listed", [False, True], ids=["by CRC", "by SHA256SUMS"])
@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_gzip_is_refused_and_the_earlier_table_kept(con, path, damage, is_listed):
    if is_listed:
        publish(path)
    parse(con, path)
    path.write_bytes(DAMAGED[damage])

    refusal = r"numerics\.csv\.gz is (damaged|cut off).*Download it again"
    with pytest.raises(SurvhouseError, match=refusal) as error:
        parse(con, path)
    assert PATIENT not in str(error.value)
    assert values(con) == [(80, 500)]
    with pytest.raises(SurvhouseError, match=refusal):
        check("mcmed", path.parent)


def test_the_published_list_catches_what_no_crc_can(con, tmp_path):
    path = tmp_path / "numerics.csv"
    path.write_bytes(TEXT)
    publish(path)
    path.write_bytes(TEXT[: -len(ROW)])
    with pytest.raises(SurvhouseError, match=r"not the one in .*SHA256SUMS\.txt"):
        parse(con, path)


def test_a_file_is_verified_once_for_each_version(con, path):
    parse(con, path)
    (path.parent / "SHA256SUMS.txt").write_text(f"{'0' * 64} {path.name}\n")
    assert parse(con, path, "select value, csn from numerics") == "read"
    os.utime(path, ns=(0, 0))
    with pytest.raises(SurvhouseError, match="checksum"):
        parse(con, path)


@pytest.mark.parametrize("change", ["time", "size", "path"])
def test_each_sign_of_a_new_version_reads_the_file_again(con, path, change):
    assert [parse(con, path), parse(con, path)] == ["read", "unchanged"]
    modified = path.stat().st_mtime_ns - (10**9 if change == "time" else 0)
    if change == "path":
        path = path.parent / "moved" / path.name
        path.parent.mkdir()
    path.write_bytes(gzip.compress(TEXT.replace(b",80,", b",90,"), 9 if change == "size" else 0))
    os.utime(path, ns=(modified, modified))
    assert parse(con, path) == "read"
    assert values(con) == [(90, 500)]


@pytest.mark.parametrize("is_large", [False, True])
def test_an_edit_that_keeps_size_and_time_is_noticed(con, path, monkeypatch, is_large):
    hashed = []
    monkeypatch.setattr(raw_store, "checksum", lambda path: hashed.append(path) or checksum(path))
    monkeypatch.setattr(raw_store, "ALWAYS_HASHED_BYTES", 0 if is_large else 10**9)
    assert parse(con, path) == "read"
    path.chmod(0o600)
    assert [parse(con, path), parse(con, path)] == ["unchanged", "unchanged"]
    assert len(hashed) == (1 if is_large else 2)

    before = path.stat()
    path.write_bytes(gzip.compress(TEXT.replace(b",80,", b",90,"), 0))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert [parse(con, path), parse(con, path)] == ["read", "unchanged"]
    assert values(con) == [(90, 500)]


@pytest.mark.parametrize("change", ["grows", "is cut", "is deleted"])
def test_a_file_that_changes_while_it_is_read(con, path, change):
    def meanwhile(value):
        if change == "is deleted":
            path.unlink(missing_ok=True)
        else:
            path.write_bytes(WHOLE * 2 if change == "grows" else WHOLE[:100])
        return value

    parse(con, path)
    con.create_function("meanwhile", meanwhile, ["double"], "double", type="arrow")
    with pytest.raises(SurvhouseError, match=r"numerics\.csv\.gz changed during the build"):
        parse(con, path, "select meanwhile(value + 1) as value from numerics")
    assert values(con) == [(80, 500)]
