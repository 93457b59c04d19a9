import asyncio
import json
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest.mock import ANY
from urllib.parse import urlsplit

import openai
import pytest
from huggingface_hub import InferenceClient
from support import error_of, request, serving, zoo

import zoo_core
from zoo_core import ZooError
from zoo_serve import limits
from zoo_serve.batching import Batcher
from zoo_serve.limits import Refusal


def printed(*args):
    return [*map(json.loads, zoo("run", *args, "--json").stdout.splitlines())]


def test_answers_equal_the_commands(url):
    def ask(name, inputs, **parameters):
        status, answer = request(
            f"{url}/models/{name}", {"inputs": inputs, "parameters": parameters}
        )
        assert status == 200, answer
        return answer

    assert ask("truecase", ["in oslo", "", "\ud800"])[:2] == printed("truecase", "in oslo", "")
    assert ask("titles", None, n=3, seed=1) == [printed("titles", "-n", 3, "--seed", 1)]
    assert ask("chat", "Why?", history=["Hi, you."]) == printed(
        "chat", "Why?", "--history", "Hi, you."
    )
    assert ask("toy", "aaaa", shout=True) == [[{"label": "A", "score": ANY}]]
    assert ask("sentiment", [""]) == [[]]


def test_hugging_faces_client_classifies(url):
    client = InferenceClient(model=f"{url}/models/sentiment", token="not-a-real-token")
    found = client.text_classification("What a lovely day")
    assert found[0].label == "positive"
    assert {e.label: e.score for e in found} == printed("sentiment", "What a lovely day")[0][
        "scores"
    ]
    assert len(client.text_classification("What a lovely day", top_k=1)) == 1


def test_openais_client_chats_streamed_or_not(url):
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0)
    turns = ["Do you like jazz?", "Yes, a lot.", "Who is best?"]
    messages = [{"role": "system", "content": "Be kind."}]
    messages += [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(turns)]
    asked = {"model": "chat", "messages": messages, "seed": 3, "max_tokens": 4096}
    expected = zoo_core.load("chat")(turns[2], history=turns[:2], seed=3, max_tokens=256)
    assert client.chat.completions.create(**asked).choices[0].message.content == expected
    chunks = [each.choices[0] for each in client.chat.completions.create(**asked, stream=True)]
    assert "".join(each.delta.content or "" for each in chunks) == expected
    assert chunks[-1].finish_reason == "stop"
    assert [each.id for each in client.models.list()] == ["chat"]
    with pytest.raises(openai.NotFoundError, match="chat models here"):
        client.chat.completions.create(**asked | {"model": "truecase"})
    with pytest.raises(openai.UnprocessableEntityError, match="end with the user's"):
        client.chat.completions.create(**asked | {"messages": messages[:-1]})


def test_openapi_has_each_tasks_options_but_none_that_names_a_file(url):
    def options(name):
        body = request(f"{url}/openapi.json")[1]["paths"][f"/models/{name}"]["post"]["requestBody"]
        return body["content"]["application/json"]["schema"]["properties"]["parameters"][
            "properties"
        ]

    assert options("titles")["n"] | {"description": ""} == {
        "type": "integer", "minimum": 1, "maximum": 100_000, "default": 10, "description": "",
    }  # fmt: skip
    assert "recase" in options("truecase") and "terms" not in options("truecase")
    assert [each["name"] for each in request(f"{url}/models")[1]][-2:] == ["chat", "toy"]


@pytest.mark.parametrize(
    ("name", "body", "status", "message"),
    [
        ("absent", {"inputs": "a"}, 404, "The models here"),
        ("..%2Ftoy", {"inputs": "a"}, 404, "The models here"),
        ("hf://me/toy", {"inputs": "a"}, 404, "The models here"),
        ("truecase", {"inputs": "a", "parameters": {"terms": "t.txt"}}, 422, "names a file"),
        ("truecase", {"inputs": "a", "parameters": {"recas": 1}}, 422, "Did you mean"),
        ("truecase", {"inputs": "a", "parameters": [1]}, 422, "must be an object"),
        ("truecase", {"inputs": ["a", 1]}, 422, "list of strings"),
        ("truecase", {}, 422, "list of strings"),
        ("truecase", {"inputs": [""] * 1025}, 413, "1,024 inputs"),
        ("truecase", b"{oops", 422, "not JSON"),
        ("truecase", b"[" * 100_000, 422, "not JSON"),
        ("titles", {"parameters": {"n": 5000}}, 422, "times the work"),
        ("titles", {"parameters": {"temperature": 10**400}}, 422, "temperature must be"),
        ("chat", {"inputs": ["a"] * 32, "parameters": {"drafts": 64}}, 422, "times the work"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(url, name, body, status, message):
    got, answer = request(f"{url}/models/{name}", body)
    assert got == status and message in answer["error"]


def test_a_large_body_is_refused_whether_or_not_it_says_its_size(url):
    assert request(f"{url}/models/toy", b"", {"content-length": "2000000"})[0] == 413
    assert request(f"{url}/models/toy", iter([b" " * (limits.BODY_BYTES + 1)]))[0] == 413


def test_other_sites_pages_cannot_reach_loopback(url):
    assert (
        request(f"{url}/models", headers={"host": "localhost:1", "origin": "http://localhost:1"})[0]
        == 200
    )
    for headers in ({"host": "localhost.example.org"}, {"origin": "https://example.org"}):
        assert request(f"{url}/models", headers=headers)[0] == 403


def test_any_other_address_needs_a_token(toy_model):
    assert "ZOO_TOKEN" in error_of(zoo("serve", toy_model, "--host", "0.0.0.0", "--port", 0))
    with serving(toy_model, ZOO_TOKEN="sesame") as (server, url):
        for token, status in [("", 401), ("Bearer sesam", 401), ("Bearer sesame", 200)]:
            assert (
                request(f"{url}/models/toy", {"inputs": "a"}, {"authorization": token})[0] == status
            )
        assert request(f"{url}/health") == (200, {"status": "ok"})
        assert "--port" in error_of(zoo("serve", toy_model, "--port", urlsplit(url).port))
        server.terminate()
        assert "sesam" not in server.stderr.read()


def test_sigterm_lets_a_running_request_finish(toy_model):
    with serving(toy_model) as (server, url):
        body = b'{"inputs": "aaaa"}'
        head = f"POST /models/toy HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
        with socket.create_connection(("127.0.0.1", urlsplit(url).port), 60) as connection:
            connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
            replies = connection.makefile("rb")
            assert b"100 Continue" in replies.readline()
            server.send_signal(signal.SIGTERM)
            with pytest.raises(OSError):  # it has begun to stop once it takes no new connection
                while True:
                    request(f"{url}/health")
            connection.sendall(body)
            assert b'"label": "a"' in replies.read()
        assert server.wait(60) in (0, -signal.SIGTERM)


def test_concurrent_requests_get_their_own_answers(url):
    def ask(number):
        body = {"inputs": ["ab"[number % 2] * 9], "parameters": {"shout": number % 3 == 0}}
        return request(f"{url}/models/toy", body)[1][0][0]["label"]

    with ThreadPoolExecutor(16) as pool:
        assert "".join(pool.map(ask, range(120))) == "AbaBab" * 20


def test_requests_wait_together_off_the_event_loop_and_overload_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "WAITING", 3)
    batches, release = [], threading.Event()

    def predict(texts, options):
        batches.append(texts)
        assert release.wait(60)
        if "bad" in texts:
            raise ZooError("bad")
        return [text.upper() for text in texts]

    async def scenario():
        batcher = Batcher(
            SimpleNamespace(predict=predict, task=SimpleNamespace(effort=lambda _: 1))
        )
        running = asyncio.create_task(batcher.answer(["a"], None))
        while not batches:  # the loop goes on turning, as /health needs it to
            await asyncio.sleep(0.001)
        *waiting, surplus = (
            asyncio.create_task(batcher.answer([text], None)) for text in ("b", "bad", "c", "d")
        )
        with pytest.raises(Refusal) as refused:
            await surplus
        release.set()
        return refused.value.status, await asyncio.gather(running, *waiting, return_exceptions=True)

    status, (a, b, bad, c) = asyncio.run(scenario())
    assert (status, a, b, c, str(bad)) == (503, ["A"], ["B"], ["C"], "bad")
    assert batches[:2] == [["a"], ["b", "bad", "c"]]
