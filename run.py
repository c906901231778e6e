#!/usr/bin/env python3
"""Sets up a virtual environment in .venv if need be, then runs a command in it.

python3 run.py chat      any `markov` command
python3 run.py test      the tests; further arguments go to pytest
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def set_up(extras: str) -> None:
    """Install the project, unless that was done for this very folder and pyproject.toml."""
    # An environment holds absolute paths, so a copy of it would run the old checkout's code.
    project = os.fsencode(ROOT) + b"\n" + (ROOT / "pyproject.toml").read_bytes()
    stamp = ENVIRONMENT / f"installed{extras}"
    if stamp.exists() and stamp.read_bytes() == project:
        return
    print("Setting up .venv. This takes a minute, once.", file=sys.stderr)
    venv.create(ENVIRONMENT, symlinks=os.name != "nt", with_pip=True)
    install = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "-e", f".{extras}"]
    if subprocess.call(install, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit("The installation failed; pip's messages are above.")
    stamp.write_bytes(project)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036  (this file runs before pip can check)
        sys.exit("markov-bot needs Python 3.11 or newer.")
    arguments = sys.argv[1:]
    if arguments[:1] == ["test"]:
        set_up("[test]")
        os.chdir(ROOT)
        command = [str(PROGRAMS / "python"), "-m", "pytest", *arguments[1:]]
    else:
        set_up("")
        command = [str(PROGRAMS / "markov"), *arguments]
    if os.name != "nt":
        # Becoming the command lets signals reach it directly.
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
