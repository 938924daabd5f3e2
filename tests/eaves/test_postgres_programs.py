"""Finding the machine's PostgreSQL, where Eaves has none of its own."""

import sys

import pytest

from core.errors import EavesError
from eaves import postgres_programs

find = postgres_programs.folder.__wrapped__


def script(path, line="true"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)
    return path


def test_a_server_is_found_by_initdb_or_else_by_pg_config(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "prefix", f"{tmp_path}/venv")
    monkeypatch.setenv("PATH", f"{tmp_path}/bin")
    script(tmp_path / "bin/pg_config", f"echo {tmp_path}/17")  # It also comes with the client.
    with pytest.raises(EavesError, match=r"No PostgreSQL server .* DATABASE_URL"):
        find()
    script(tmp_path / "17/initdb")
    assert find() == tmp_path / "17"
    (tmp_path / "bin/initdb").symlink_to(script(tmp_path / "18/initdb"))
    assert find() == tmp_path / "18"


def options(share, version, *extensions):
    for name in extensions:
        script(share / "extension" / f"{name}.control")
    return postgres_programs.locale_options(f"VERSION={version}\nshare_path={share}\n")


@pytest.mark.parametrize(
    ("server", "complaint"),
    [
        (["17.2 (Debian 17.2-1)"], "lacks PostGIS and pgvector"),
        (["18beta1", "postgis"], "lacks pgvector"),
        (["14.9", "postgis", "vector"], "too old"),
    ],
)
def test_a_server_that_will_not_do_is_refused_in_plain_words(tmp_path, server, complaint):
    with pytest.raises(EavesError, match=complaint):
        options(tmp_path, *server)


def test_only_a_server_that_has_the_built_in_locale_is_asked_for_it(tmp_path):
    assert "builtin" not in str(options(tmp_path, "16.4", "postgis", "vector"))
    assert "--locale-provider=builtin" in options(tmp_path, "17.0")
