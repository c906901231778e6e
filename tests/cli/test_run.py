import run


def test_the_environment_is_set_up_once_and_again_when_the_checkout_has_moved(
    tmp_path, monkeypatch
):
    installs = []
    monkeypatch.setattr(run.venv, "create", lambda folder, **_: folder.mkdir(exist_ok=True))
    monkeypatch.setattr(run.subprocess, "call", lambda _, cwd, **__: installs.append(cwd.name))
    root = tmp_path / "checkout"
    root.mkdir()
    (root / "pyproject.toml").write_text("[project]")
    for name in ("old", "new"):
        root = root.rename(tmp_path / name)
        monkeypatch.setattr(run, "ROOT", root)
        monkeypatch.setattr(run, "ENVIRONMENT", root / ".venv")
        run.set_up("")
        run.set_up("")
    assert installs == ["old", "new"]
