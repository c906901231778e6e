import pytest
from hypothesis import settings

pytest_plugins = ["tests.databases"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """No test may see the token or the database of whoever runs it."""
    for name in (
        "DISCORD_TOKEN",
        "MARKOV_BRAIN",
        "MARKOV_MEMORY_MB",
        "MARKOV_SHARD_IDS",
        "MARKOV_SHARD_COUNT",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("MARKOV_DB", str(tmp_path / "default.db"))
