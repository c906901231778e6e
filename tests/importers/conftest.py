import json

import pytest


@pytest.fixture
def save(tmp_path):
    """Writes bytes, text, or anything else as JSON, and gives the file's path."""

    def write(content, name="file"):
        if not isinstance(content, bytes | str):
            content = json.dumps(content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
