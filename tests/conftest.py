import os
import random

import pytest
from hypothesis import settings

import zoo_core

os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# The tests' networks are too small to gain from threads, which only contend.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    chance = random.Random(0)
    rows = ["text,label"]
    for number in range(200):
        label = "ab"[number % 2]
        letters = chance.choices(label * 4 + "xyz", k=chance.randint(4, 30))
        rows.append(f"{label}{''.join(letters)},{label}")
    path = tmp_path_factory.mktemp("data") / "toy.csv"
    path.write_text("\n".join(rows) + "\n")
    return path


@pytest.fixture(scope="session")
def toy_model(toy_data, tmp_path_factory):
    """The folder of a trained, exported toy model. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("models") / "toy"
    zoo_core.train("toy", toy_data, folder, arch="exported", quiet=True)
    return folder
