import json
import shutil

import pytest
import torch
from support import weights_of

import zoo_core
from zoo_core import ZooError
from zoo_core.training import hardware, loop
from zoo_core.training.holdout import split
from zoo_core.training.optimizers import Muon
from zoo_core.training.schedule import Schedule


@pytest.fixture
def train(toy_data, tmp_path):
    def train(name="m", data=toy_data, **options):
        return zoo_core.train("toy", data, tmp_path / name, quiet=True, **options)

    return train


def history(model):
    return list(map(json.loads, (model.folder / "history.jsonl").read_text().splitlines()))


def test_the_folder_holds_the_model_and_its_story(toy_model):
    assert {path.name for path in toy_model.parent.rglob("*")} == {
        "toy", "config.json", "model.safetensors", "forward.onnx", "README.md", "history.jsonl",
        "curves.png",
    }  # fmt: skip
    assert (toy_model / "curves.png").read_bytes().startswith(b"\x89PNG")
    card = (toy_model / "README.md").read_text()
    assert "zoo train toy toy.csv -o toy --arch exported" in card
    assert str(toy_model.parent.parent) not in card + (toy_model / "config.json").read_text()


def test_the_cards_command_says_how_the_data_was_read(toy_data, tmp_path):
    data = zoo_core.files.DataFile(toy_data, format="csv", encoding="windows-1252")
    model = zoo_core.train("toy", data, tmp_path / "m", epochs=1, quiet=True)
    assert "--format csv --encoding windows-1252 --set" in model.config.card.command


@pytest.mark.parametrize("optimizer", ["adamw", "muon", "adagrad", "sgd"])
def test_each_optimizer_learns(train, toy_data, optimizer):
    model = train(optimizer=optimizer, learning_rate=0.02)
    assert zoo_core.evaluate(model, toy_data)["accuracy"] > 0.97


def test_the_seed_decides_the_weights(train):
    first, again, other = train("1", seed=1), train("2", seed=1), train("3", seed=2)
    assert weights_of(first.folder) == weights_of(again.folder) != weights_of(other.folder)


def test_the_callers_random_state_is_untouched(train):
    before = torch.get_rng_state()
    train(arch="exported")
    assert torch.equal(before, torch.get_rng_state())


def test_the_rate_warms_up_holds_and_decays():
    schedule = Schedule(learning_rate=1, warmup=0.1, decay=0.5)
    rates = [schedule.rate(progress) for progress in (0, 0.05, 0.1, 0.5, 0.75, 1)]
    assert rates == pytest.approx([0, 0.5, 1, 1, 0.5, 0])


def test_it_stops_early_and_keeps_the_best_weights(train, toy_data, tmp_path):
    contrary = tmp_path / "contrary.csv"
    contrary.write_text("text,label\naaaa,b\nbbbb,a\n")
    model = train(valid=contrary, epochs=20, patience=2, precision="float32")
    checks = history(model)
    assert len(checks) == 3
    wrong_label_chance = 1 - model("aaaa", digits=8).score, 1 - model("bbbb", digits=8).score
    loss = -torch.tensor(wrong_label_chance).log().mean().item()
    assert loss == pytest.approx(checks[0]["valid_loss"], rel=0.02)
    assert loss < checks[-1]["valid_loss"]


def test_minutes_fits_the_whole_schedule(train, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(loop, "monotonic", lambda: next(ticks))  # each step takes a second
    checks = history(train(minutes=2, epochs=1000, patience=None))
    assert 100 < checks[-1]["seconds"] <= 120
    assert checks[-1]["learning_rate"] < 0.02 * max(check["learning_rate"] for check in checks)


def test_several_files_are_mixed(train, tmp_path):
    (tmp_path / "a.csv").write_text("text,label\n" + "pppp,a\n" * 30)
    (tmp_path / "b.jsonl").write_text('{"text": "qqqq", "class": "b"}\n' * 30)
    model = train(data=[tmp_path / "a.csv", tmp_path / "b.jsonl"])
    assert [answer.label for answer in model(["pppp", "qqqq"])] == ["a", "b"]


def test_duplicates_stay_on_one_side_of_the_split():
    training, validation = split(list(range(500)) * 2, Schedule(valid_share=0.1), lambda each: None)
    assert (len(training), len(validation)) == (900, 100)
    assert not set(training) & set(validation)


def test_each_stratum_gives_its_share_and_a_rare_one_gives_none():
    records = [("common", n) for n in range(100)] + [(f"rare {n}", n) for n in range(100)]
    _, validation = split(records, Schedule(valid_share=0.1), lambda each: each[0])
    assert [name for name, _ in validation] == ["common"] * 10


@pytest.mark.parametrize("header", ["", "2 32\n"])
def test_vectors_start_the_embedding(toy_data, tmp_path, capsys, header):
    path = tmp_path / "vectors.txt"
    path.write_text(f"{header}a{' 0.5' * 32}\nunused{' 1' * 32}\n")
    zoo_core.train("toy", toy_data, tmp_path / "m", vectors=path, learning_rate=0)
    assert weights_of(tmp_path / "m")["embedding.weight"][ord("a")] == [0.5] * 32
    assert "99.6% of the data's words have no vector" in capsys.readouterr().err


def test_a_malformed_vector_is_reported_with_its_line(train, tmp_path):
    (tmp_path / "vectors.txt").write_text("a 1 2\nb 1 x\n")
    with pytest.raises(ZooError, match="line 2: expected a word and 2 numbers"):
        train(vectors=tmp_path / "vectors.txt")


def test_fine_tuning_starts_from_the_base(train, toy_model):
    assert weights_of(train(base=toy_model, learning_rate=0).folder) == weights_of(toy_model)
    with pytest.raises(ZooError, match="cannot change the network's sizes"):
        train("wider", base=toy_model, width=64)


def test_an_existing_model_is_replaced_only_when_asked(train, toy_model, tmp_path):
    folder = shutil.copytree(toy_model, tmp_path / "m")
    (folder / "notes.txt").write_text("mine")
    for options in ({}, {"resume": True}):
        with pytest.raises(ZooError, match=r"holds a model.*--overwrite"):
            train(**options)
    assert weights_of(folder) == weights_of(toy_model)
    assert train(overwrite=True).config.architecture == "plain"
    assert not (folder / "forward.onnx").exists()
    assert (folder / "notes.txt").read_text() == "mine"
    assert list(tmp_path.iterdir()) == [folder]


def test_a_users_file_with_a_model_files_name_is_kept(train, tmp_path):
    (tmp_path / "m").mkdir()
    (tmp_path / "m/README.md").write_text("mine")
    assert (train(overwrite=True).folder / "README.md.old").read_text() == "mine"


def test_a_folder_of_other_files_is_refused_and_an_empty_one_is_used(train, tmp_path, monkeypatch):
    (tmp_path / "m").mkdir()
    (tmp_path / "m/notes.txt").touch()
    with pytest.raises(ZooError, match="holds other files"):
        train()
    with pytest.raises(ZooError, match="is a file"):
        train("m/notes.txt")
    (tmp_path / "m/notes.txt").unlink()
    assert train()("aaaa").label == "a"
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ZooError, match="folder of its own"):
        train(".", overwrite=True)


def test_bfloat16_is_used_only_where_it_is_native(monkeypatch):
    cpu = torch.device("cpu")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    assert hardware.uses_bfloat16("auto", cpu) and not hardware.uses_bfloat16("float32", cpu)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True})
    assert not hardware.uses_bfloat16("auto", cpu)
    with pytest.raises(ZooError, match="no bfloat16"):
        hardware.uses_bfloat16("bfloat16", cpu)


def test_muon_takes_a_step_of_even_size_in_every_direction():
    weight = torch.nn.Parameter(torch.zeros(4, 3))
    weight.grad = torch.eye(4, 3) * torch.tensor([10.0, 1.0, 0.1])
    optimizer = Muon([weight], weight_decay=0, bfloat16=False)
    optimizer.param_groups[0]["lr"] = 1
    optimizer.step()
    assert (-weight.diagonal()).tolist() == pytest.approx([0.4] * 3, rel=0.35)
