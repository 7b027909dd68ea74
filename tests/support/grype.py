"""grype, with a small database that is made here. Its updates are off, so it needs no network."""
import json
import os
import sqlite3
from pathlib import Path

from tests.support.cache import conda_tools
from tests.support.validators import run


def _grype(*words):
    off = ["DB_AUTO_UPDATE", "CHECK_FOR_APP_UPDATE", "DB_VALIDATE_AGE", "DB_VALIDATE_BY_HASH_ON_START"]
    env = {**os.environ, "GRYPE_DB_CACHE_DIR": str(Path("grype").resolve()), **{f"GRYPE_{n}": "false" for n in off}}
    return run(conda_tools("grype", "grype") / "grype", "-q", *words, env=env)


def make_database(flaws):
    """Each flaw is an ecosystem, a system such as ("debian", "12") or None, a package and its first fixed version."""
    with sqlite3.connect("vulnerability.db") as seed:
        seed.executescript("CREATE TABLE db_metadata (build_timestamp datetime, model, revision, addition);"
                           "INSERT INTO db_metadata VALUES ('2026-01-01 00:00:00+00:00', 6, 1, 4)")
    # Importing creates the other tables.
    _grype("db", "import", Path("vulnerability.db").resolve())
    with sqlite3.connect("grype/6/vulnerability.db") as database:
        def insert(table, **row):
            marks = ", ".join("?" * len(row))
            return database.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})",
                                    list(row.values())).lastrowid

        insert("providers", id="test")
        systems = {system: insert("operating_systems", name=system[0], release_id=system[0], major_version=system[1],
                                  minor_version="", channel="") for system in {each[1] for each in flaws} - {None}}
        for number, (ecosystem, system, name, fix) in enumerate(flaws):
            cve = f"CVE-2031-{number}"
            ranges = [{"version": {"type": ecosystem, "constraint": f"< {fix}"}}]
            insert("affected_package_handles", operating_system_id=systems.get(system),
                   package_id=insert("packages", ecosystem=ecosystem, name=name),
                   blob_id=insert("blobs", value=json.dumps({"cves": [cve], "ranges": ranges})),
                   vulnerability_id=insert("vulnerability_handles", name=cve, status="active", provider_id="test",
                                           blob_id=insert("blobs", value=json.dumps({"id": cve}))))
    database.close()


def matches(sbom):
    return {(each["vulnerability"]["id"], each["artifact"]["name"].lower())
            for each in json.loads(_grype(f"sbom:{sbom}", "-o", "json"))["matches"]}
