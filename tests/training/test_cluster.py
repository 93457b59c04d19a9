import json
import signal
import sys

import numpy as np
import pytest
from support import environment, process, weights_of

import zoo_core

# 190 training rows in batches of 7, and 10 validation rows: every split is uneven, and the last
# batch has a single row, so one process gets none.
EXACT = {"dropout": 0, "precision": "float32", "optimizer": "sgd", "learning_rate": 0.05}
LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"


def torchrun(data, out, *flags, **variables):
    return process(
        sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2",
        "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1",
        "-m", "zoo_core", "train", "toy", data, "-o", out, "--device=cpu", *flags,
        env=environment(GLOO_SOCKET_IFNAME=LOOPBACK, **variables),
    )  # fmt: skip


def losses(folder):
    checks = map(json.loads, (folder / "history.jsonl").read_text().splitlines())
    return np.array([[check["train_loss"], check["valid_loss"]] for check in checks])


def test_two_processes_stop_resume_and_end_as_one_would(toy_data, tmp_path):
    flags = [f"--set={key}={value}" for key, value in EXACT.items()]
    stopped = torchrun(toy_data, tmp_path / "two", *flags, TOY_MISHAP=f"40:{signal.SIGTERM}")
    assert stopped.stderr.count("with --resume") == 1

    result = torchrun(toy_data, tmp_path / "two", *flags, "--resume")
    assert result.returncode == 0, result.stderr
    assert "2 × cpu" in result.stderr and "Resuming at 4" in result.stderr
    assert result.stderr.count("Saved in") == 1

    zoo_core.train("toy", toy_data, tmp_path / "one", settings=EXACT, quiet=True)
    assert losses(tmp_path / "two") == pytest.approx(losses(tmp_path / "one"), rel=1e-3)
    together = weights_of(tmp_path / "two")
    for name, alone in weights_of(tmp_path / "one").items():
        assert np.allclose(together[name], alone, atol=1e-3)


def test_all_processes_wait_for_a_diverged_run_to_be_rescued(toy_data, tmp_path):
    result = torchrun(toy_data, tmp_path / "m", TOY_MISHAP="60:nan")
    assert result.returncode != 0 and "last good weights are saved" in result.stderr
    assert zoo_core.load(tmp_path / "m")("aaaa").label == "a"
