import errno
import os
import pty
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import ZOO, environment, process, weights_of

import zoo_core
from zoo_core import ZooError

SETTINGS = {"optimizer": "muon", "checkpoint_seconds": 0, "patience": "none"}


@pytest.fixture(scope="module")
def unbroken(toy_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken") / "m"
    zoo_core.train("toy", toy_data, folder, settings=SETTINGS, quiet=True)
    return weights_of(folder), (folder / "history.jsonl").read_text().count("\n")


@pytest.fixture
def train(toy_data, tmp_path):
    def train(**options):
        return zoo_core.train("toy", toy_data, tmp_path / "m", settings=SETTINGS, **options)

    return train


@pytest.fixture
def resumes_exactly(train, unbroken, tmp_path):
    def check():
        folder = train(resume=True).folder
        assert (weights_of(folder), (folder / "history.jsonl").read_text().count("\n")) == unbroken
        assert list(tmp_path.iterdir()) == [folder]

    return check


@pytest.fixture
def interrupted(train, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setenv("TOY_MISHAP", f"40:{signal.SIGINT}")
        train()


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -15), (signal.SIGKILL, -9)]
)
def test_a_stopped_run_resumes_exactly(toy_data, tmp_path, resumes_exactly, capsys, number, status):
    flags = [f"--set={key}={value}" for key, value in SETTINGS.items()]
    env = environment(TOY_MISHAP=f"40:{number}")
    result = process(*ZOO, "train", "toy", toy_data, "-o", tmp_path / "m", *flags, env=env)
    assert result.returncode == status
    assert ("--resume" in result.stderr) == (number != signal.SIGKILL)
    assert "Traceback" not in result.stderr and not (tmp_path / "m").exists()
    resumes_exactly()
    assert "Resuming at 4" in capsys.readouterr().err


@pytest.mark.parametrize("optimizer", ["adamw", "adagrad", "sgd"])
def test_every_optimizer_resumes_exactly(toy_data, tmp_path, monkeypatch, optimizer):
    def train(name, **options):
        return zoo_core.train("toy", toy_data, tmp_path / name, optimizer=optimizer, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setenv("TOY_MISHAP", f"28:{signal.SIGINT}")  # the last step of an epoch
        train("broken")
    assert weights_of(train("broken", resume=True).folder) == weights_of(train("whole").folder)


@pytest.mark.parametrize("failing", ["m.checkpoint", "model.safetensors", "config.json"])
def test_a_full_disk_loses_nothing(interrupted, train, resumes_exactly, monkeypatch, failing):
    def until_full(write):
        def half_written(path, data, *args):
            if failing not in path.name:
                return write(path, data, *args)
            write(path, data[: len(data) // 2], *args)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        return half_written

    with monkeypatch.context() as patch, pytest.raises(ZooError, match=r"No space.*--resume"):
        patch.setattr(Path, "write_bytes", until_full(Path.write_bytes))
        patch.setattr(Path, "write_text", until_full(Path.write_text))
        train(resume=True)
    resumes_exactly()


def test_resume_works_before_the_first_checkpoint_and_after_the_end(resumes_exactly, tmp_path):
    (tmp_path / ".m.checkpoint.123.draft").write_text("half written")
    (tmp_path / ".m.draft").mkdir()
    resumes_exactly()
    resumes_exactly()


def test_a_checkpoint_is_never_dropped_unasked(interrupted, train, tmp_path):
    saved = (tmp_path / "m.checkpoint").read_bytes()
    with pytest.raises(ZooError, match=r"unfinished run.*--resume"):
        train()
    with pytest.raises(ZooError, match="other epochs"):
        train(resume=True, epochs=9)
    assert (tmp_path / "m.checkpoint").read_bytes() == saved
    (tmp_path / "m.checkpoint").write_bytes(saved[:100])
    with pytest.raises(ZooError, match="damaged"):
        train(resume=True)
    assert train(overwrite=True)("aaaa").label == "a"


def test_a_loss_that_is_not_finite_keeps_the_last_good_weights(train, tmp_path, monkeypatch):
    monkeypatch.setenv("TOY_MISHAP", "60:nan")
    with pytest.raises(ZooError, match=r"finite.*last good weights.*learning_rate"):
        train()
    assert zoo_core.load(tmp_path / "m")("aaaa").label == "a"


def test_a_checkpoint_is_rescued_when_no_check_has_passed(train, tmp_path, monkeypatch):
    monkeypatch.setenv("TOY_MISHAP", "60:nan")
    with pytest.raises(ZooError, match="last good weights"):
        train(checks=1)
    assert zoo_core.load(tmp_path / "m")("aaaa").label == "a"


def test_a_finished_run_leaves_another_runs_checkpoint_alone(train, tmp_path, monkeypatch):
    train()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setenv("TOY_MISHAP", f"40:{signal.SIGINT}")
        train(overwrite=True, epochs=9)
    with pytest.raises(ZooError, match="other epochs"):
        train(resume=True)
    assert (tmp_path / "m.checkpoint").exists()


@pytest.mark.parametrize("new_one_is_in_place", [False, True])
def test_a_replacement_cut_short_is_finished(train, tmp_path, new_one_is_in_place):
    folder = train().folder
    shutil.copytree(folder, tmp_path / "m.being-replaced")
    (tmp_path / "m.being-replaced/notes.txt").write_text("mine")
    if not new_one_is_in_place:
        shutil.rmtree(folder)
    train(resume=True)
    assert (folder / "notes.txt").read_text() == "mine"
    assert list(tmp_path.iterdir()) == [folder]


def test_a_diverged_run_does_not_displace_a_sound_model(train, tmp_path, monkeypatch):
    sound = weights_of(train().folder)
    monkeypatch.setenv("TOY_MISHAP", "60:nan")
    with pytest.raises(ZooError, match="m-rescued-1"):
        train(overwrite=True)
    assert weights_of(tmp_path / "m") == sound


def test_a_terminal_gets_a_progress_bar(toy_data, tmp_path):
    ours, theirs = pty.openpty()
    command = [*ZOO, "train", "toy", toy_data, "-o", tmp_path / "m"]
    with subprocess.Popen(command, stderr=theirs, env=environment(TERM="xterm", LC_ALL="C.UTF-8")):
        os.close(theirs)
        screen = b""
        while b"Saved in" not in screen:
            screen += os.read(ours, 4096)
    os.close(ours)
    assert "━" in screen.decode(errors="replace") and b"left" in screen
