import pytest


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    """Every test runs in a directory of its own, so its paths, and those in reports, are short and relative."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CUVET_CACHE", raising=False)


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of test names: those of an archive hold the time, and parallel workers must agree on names."""
    return argname if isinstance(val, bytes) else None
