"""Loaded models among data frames, threads and clusters."""

import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import dask.dataframe
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from distributed import Client, LocalCluster

import zoo_core
from zoo_core import ZooError

TEXTS, CASED = ["in oslo", None, "in rome"], ["In Oslo", None, "In Rome"]


@pytest.fixture(scope="module")
def truecase():
    return zoo_core.load("truecase")


@pytest.mark.parametrize(
    "column",
    [
        pd.Series(TEXTS, index=[7, 3, 5]),
        pd.Series(TEXTS, dtype="string"),
        pd.Series(TEXTS, dtype="category"),
        pl.Series(TEXTS),
        pa.chunked_array([TEXTS]),
        np.array(["in oslo", np.nan, "in rome"], object),
        np.ma.array(["in oslo", "", "in rome"], mask=[0, 1, 0]),
    ],
    ids=lambda column: type(column).__module__,
)
def test_a_missing_value_gets_none(truecase, column):
    assert truecase(column) == CASED


def test_lone_missing_values_and_whole_frames(truecase):
    assert [truecase(each) for each in (None, np.nan, pd.NA)] == truecase([None] * 3) == [None] * 3
    for frame in (pd.DataFrame({"text": TEXTS}), pl.DataFrame({"text": TEXTS})):
        with pytest.raises(ZooError, match="one column"):
            truecase(frame)


@pytest.mark.parametrize("name", ["truecase", "sentiment", "titles", "chat"])
def test_threads_get_the_answers_that_one_would(name):
    options = {"seed": 0, "n": 2} if name == "titles" else {}
    texts = [f"what a {word} day" for word in ("fine", "grim", "long", "dull")] * 4
    model = zoo_core.load(name)
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda text: model(text, **options), texts))
    assert together == [model(text, **options) for text in texts]


def test_a_pickle_is_small_and_never_stands_for_another_model(truecase, toy_model, tmp_path):
    pickled = pickle.dumps(truecase)
    assert len(pickled) < 300 and str(truecase.folder).encode() not in pickled
    assert pickle.loads(pickled) is pickle.loads(pickled)
    pickled = pickle.dumps(zoo_core.load(shutil.copytree(toy_model, tmp_path / "m")))
    shutil.copytree(truecase.folder, tmp_path / "m", dirs_exist_ok=True)
    with pytest.raises(ZooError, match="not the one that was pickled"):
        pickle.loads(pickled)


def test_a_dask_cluster_of_processes_shares_a_job(truecase):
    frame = dask.dataframe.from_pandas(pd.DataFrame({"text": TEXTS * 100}), npartitions=4)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 2}
    with LocalCluster(n_workers=2, processes=True, **local) as cluster, Client(cluster):
        cased = frame["text"].map_partitions(
            lambda texts: pd.Series(truecase(texts), texts.index, object), meta=(None, object)
        )
        assert cased.compute().tolist() == CASED * 100
