import pytest


@pytest.fixture(autouse=True)
def no_unexpected_errors(caplog):
    """The bot turns any error into a sentence, so only its log shows a bug."""
    yield
    logged = [record.getMessage() for record in caplog.get_records("call")]
    assert not [line for line in logged if line.startswith(("Unexpected", "Ignoring exception"))]
