import pytest


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    """Every test runs in a directory of its own, so its paths, and those in reports, are short and relative."""
    monkeypatch.chdir(tmp_path)
