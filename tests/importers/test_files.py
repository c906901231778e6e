import bz2
import gzip
import io
import lzma
import subprocess
import sys

import pytest

from markov.errors import InputError, UnreadableFileError
from markov.importers import find_files
from tests.importers.reading import SAMPLES, messages, refusal, sample, zipped

PACKERS = [gzip.compress, bz2.compress, lzma.compress, lambda data: zipped({"a/b.csv": data})]


@pytest.mark.parametrize("pack", PACKERS)
def test_archives_are_known_by_their_content(pack, save, monkeypatch):
    packed = pack(sample("dce.csv").encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(packed)))
    assert messages(save(packed)) == messages("-") == messages(SAMPLES / "dce.csv")


@pytest.mark.parametrize("pack", PACKERS)
def test_a_truncated_archive_is_refused(pack, save):
    assert "cut short" in refusal(save(pack(sample("dce.csv").encode())[:-30]))


def test_bad_files_are_named_and_the_rest_are_read(save, tmp_path):
    save("one", "a.txt")
    save(b"PK\x03\x04broken", "b.zip")
    members = {"a.png": b"\x89PNG\r\n\x1a\n\0", "b.gz": gzip.compress(b"two"), "__MACOSX/b": "x"}
    save(zipped(members), "c/d.zip")
    save("hidden", ".git/config")
    found, failed = [], []
    for file in find_files(tmp_path):
        try:
            with file.read() as checked:
                found += [message.text for message in checked.messages()]
        except UnreadableFileError as error:
            failed.append(str(error))
    assert found == ["one", "two"]
    assert len(failed) == 2
    assert "b.zip" in failed[0]
    assert "d.zip/a.png" in failed[1]


def test_messages_can_be_gone_through_twice_at_once(save):
    for file in find_files(save("\n".join(map(str, range(2500))))):
        with file.read() as checked:
            pairs = list(zip(checked.messages(), checked.messages(), strict=True))
    assert len(pairs) == checked.count == 2500
    assert all(first == second for first, second in pairs)


def test_nothing_to_read(tmp_path, save):
    assert "no files" in refusal(tmp_path)
    assert "missing.txt" in refusal(tmp_path / "missing.txt")
    assert messages(save("", "empty.csv")) == messages(save("\n")) == []
    with pytest.raises(InputError, match="jsonl"):
        messages(tmp_path, format="yaml")


def test_parsers_are_imported_only_when_needed():
    code = "import sys, markov.importers; print({'chardet', 'ijson', 'dateutil'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
