import json
import os
import pickle
import pty
import re
import select
import subprocess

import numpy as np
import pytest
from support import ZOO, environment, unrounded_runner, zoo

import zoo_core
from zoo_chat.task import Options
from zoo_core.decoding import awaited_marks, stutters
from zoo_core.text.cased import CASES, END_PIECE

PROMPTS = [
    "Hi!", "how are you", "DO YOU LIKE MOVIES", "What's your top band?", "I went hiking today.",
    "i think the celtics will win", "Do you have any pets?", "Seen anything good lately?", "?",
]  # fmt: skip


@pytest.fixture(scope="module")
def chat():
    return zoo_core.load("chat")


@pytest.mark.parametrize("decoding", ["sample", "beam", "greedy"])
def test_replies_are_varied_and_well_formed(chat, decoding):
    replies = chat(PROMPTS, decoding=decoding)
    assert len(set(replies)) >= len(PROMPTS) - 2
    for reply in replies:
        assert reply == " ".join(reply.split()) and not reply[0].islower()
        assert not (reply.is_fallback or awaited_marks(reply))
        assert not any(map(stutters, re.split("[.?!] ", reply)))
        assert 0 < reply.score <= 1


def test_a_reply_depends_on_the_seed_and_not_on_its_batch_or_interface(chat):
    replies = chat(PROMPTS)
    assert replies == [chat(each) for each in PROMPTS] != chat(PROMPTS, seed=1)
    printed = zoo("run", "chat", "--json", input="\n".join(PROMPTS)).stdout.splitlines()
    assert [json.loads(line)["text"] for line in printed] == replies
    assert pickle.loads(pickle.dumps(replies[0])).score == replies[0].score


def test_prompts_of_one_length_share_a_batch_and_keep_their_replies(chat):
    things = ["jazz", "rock", "football", "pizza", "dogs", "cats", "books", "movies", "tea"]
    prompts = [f"Do you {verb} {thing}?" for verb in ("like", "love", "hate") for thing in things]
    for decoding in ("sample", "beam"):
        alone = [chat(each, decoding=decoding) for each in prompts]
        assert [(r, r.score) for r in chat(prompts, decoding=decoding)] == [
            (r, r.score) for r in alone
        ]


def test_it_does_not_parrot(chat):
    replies = [chat("I have two cats.", seed=seed, drafts=8) for seed in range(20)]
    assert not any("I have two cats" in each for each in replies)


def test_it_reads_the_earlier_turns(chat):
    def says(history, *words):
        replies = [chat("Who is your favorite?", history=history, seed=n) for n in range(20)]
        return sum(any(word in reply.lower() for word in words) for reply in replies)

    films = ["Have you seen Star Wars?", "Yes, I love all of the characters."]
    sport = ["Do you watch the NBA?", "Yes, there are so many great players."]
    names = ("luke", "han ", "vader", "yoda", "leia", "rey", "chew", "obi", "r2")
    assert says(films, *names) >= says(sport, *names) + 5
    flags = [word for turn in films for word in ("--history", turn)]
    assert zoo("run", "chat", "Why?", *flags).stdout == chat("Why?", history=films) + "\n"


@pytest.mark.parametrize("prompt", ["", "  ", "你好，今天怎么样", "Привет, как дела?", "\ud800"])
def test_what_it_cannot_read_gets_the_fallback(chat, prompt):
    reply = chat(prompt, fallback="Pardon?")
    assert (reply, reply.score, reply.is_fallback) == ("Pardon?", 0, True)


def test_very_long_prompts_and_histories_get_an_answer(chat):
    reply = chat("I like films. " * 500_000 + "Do you?", history=["Hello there."] * 50_000)
    assert reply and not reply.is_fallback


def test_decoding_gives_the_chances_that_training_did(chat):
    turns = ("Have you tried kumquats?", "No.", "They are nice.", "I like kumquats.")
    (ids,) = chat.task.examples([turns], training=False).fields["ids"]
    ids = ids.astype(np.int64)[None]
    start = ids.shape[1] - len(chat.task.tokenizer.encode(turns[-1:])[0]) - 1
    context = np.append(ids[:, -1:], ids[:, : start - 1], 1)
    runner = unrounded_runner(chat)
    state, *memory = runner("encode", context=context)
    memory = dict(zip(["keys", "values", "sources", "bias"], memory, strict=True))
    pieces, total = ids[0, start - 1 :] // CASES, 0
    for place in range(len(pieces) - 1):
        inputs = {"pieces": pieces[place : place + 1], "state": state, "context": context}
        chances, _, state = runner("step", **inputs, **memory)
        total += chances[0, pieces[place + 1]]
    is_scored = (np.arange(ids.shape[1]) >= start).astype(np.int64)[None]
    (scored,) = chat.runner("score", ids=ids, is_scored=is_scored)[0]
    assert pieces[0] == pieces[-1] == END_PIECE
    assert total - 0.3 < scored < total + 1e-3  # the score also has each piece's case


class Terminal:
    def __init__(self, *args):
        self.main, child = pty.openpty()
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], child)
        self.process = subprocess.Popen([*ZOO, *args], env=environment(TERM="xterm"), **streams)
        os.close(child)

    def type(self, keys):
        """What the screen gains, up to the next prompt."""
        os.write(self.main, keys.encode())
        screen = b""
        while not (b"\n" in screen and screen.endswith(b"> ")):
            assert select.select([self.main], [], [], 60)[0], screen
            screen += os.read(self.main, 4096)
        return screen.decode()


def test_on_a_terminal_it_holds_a_conversation(chat):
    terminal = Terminal("run", "chat")
    try:
        assert "/reset" in terminal.type("")
        first = chat("Do you like jazz?")
        assert f"{first}\r\n" in terminal.type("you like jazzz\x7f?\x01Do \n")  # Backspace, Ctrl-A
        second = chat("Why?", history=["Do you like jazz?", first])
        assert f"{second}\r\n" in terminal.type("Why?\n")
        assert "afresh" in terminal.type("/reset\n")
        assert f"{first}\r\n" in terminal.type("\x1b[A" * 3 + "\n")  # three times Up
        os.write(terminal.main, b"\x04")
        assert terminal.process.wait(60) == 0
    finally:
        terminal.process.kill()
        os.close(terminal.main)


def test_a_turn_with_commas_stays_one_turn(chat):
    assert chat.options({"history": ["Well, yes, I do."]}) == Options(("Well, yes, I do.",))
