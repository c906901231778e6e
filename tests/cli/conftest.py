import json

import pytest
from click.testing import CliRunner

from bot.cli.main import markov
from tests.chatter import SAMPLE


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command, checks its exit status and returns its result."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, input=None):
        result = CliRunner().invoke(
            markov, list(map(str, arguments)), input, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def ask(run):
    """Runs a command with --json and returns its objects."""
    return lambda *arguments, **how: [
        json.loads(line) for line in run(*arguments, "--json", **how).stdout.splitlines()
    ]


@pytest.fixture
def _trained(run):
    run("train", SAMPLE)
