"""The default network: an encoder-decoder with attention, and a pointer that copies.

The decoder shares the encoder's recurrent layers and goes on from its last state. So in training
one pass over a conversation both encodes and decodes every turn, where a separate encoder would
read each turn again for every later reply.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zoo_chat.reader import Reader, ReaderConfig
from zoo_core import Input, Loss, Model
from zoo_core.layers import FeedForward, RowDropout
from zoo_core.text.cased import CASES, END

HEADS = 4
POINTER_SIZE = 64
#: What each head's attention loses for each turn back. The last is the pointer's.
_RECENCY = (1.5, 0.5, 0.15, 0.0, 0.15)
_UNSEEN = -1e4


class Memory(NamedTuple):
    """What the decoder may look at, for each token of the earlier turns."""

    keys: Tensor  # (rows, heads, size, length)
    values: Tensor  # (rows, heads, length, size)
    sources: Tensor  # (rows, POINTER_SIZE, length)
    #: (rows, heads + 1, queries, length), added to the attention's logits.
    bias: Tensor


class Seq2Seq(Model):
    @dataclass(frozen=True)
    class Config(ReaderConfig):
        pass

    approximate = ("step",)
    recency: Tensor

    def __init__(self, config: Config, vocabulary: int) -> None:
        super().__init__()
        self.config = config
        width, self.head_size = config.width, config.width // HEADS
        self.reader = Reader(config, vocabulary)
        self.read_norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, HEADS * self.head_size, bias=False)
        self.key = nn.Linear(width, HEADS * self.head_size, bias=False)
        self.value = nn.Linear(width, HEADS * self.head_size, bias=False)
        self.attended = nn.Linear(HEADS * self.head_size, width, bias=False)
        self.gated = FeedForward(width, config.hidden, config.dropout)
        self.norm = nn.LayerNorm(width)
        self.dropout = RowDropout(config.dropout / 2)
        self.source = nn.Linear(2 * width, POINTER_SIZE, bias=False)
        self.pointer = nn.Linear(width, POINTER_SIZE, bias=False)
        self.sentinel = nn.Linear(width, 1)
        nn.init.constant_(self.sentinel.bias, 5.0)  # begin by trusting the vocabulary
        self.register_buffer("recency", torch.tensor(_RECENCY).view(-1, 1, 1))

    def loss(self, batch: Mapping[str, Tensor]) -> Loss:
        is_scored = batch["is_scored"] != 0
        likelihood, hits = self._likelihood(batch["ids"])
        return Loss(-(likelihood * is_scored).sum(), is_scored.sum(), (hits & is_scored).sum())

    def score(self, ids: Tensor, is_scored: Tensor) -> Tensor:
        """(rows,) The log chance of the marked tokens of each conversation."""
        return (self._likelihood(ids)[0] * is_scored).sum(1)

    def encode(self, context: Tensor) -> tuple[Tensor, ...]:
        """The decoder's first state, then the `Memory`, of each row of turns.

        Each turn has an end mark before it. The decoder reads the last turn's own as its first id.
        """
        read, cells = self.reader(context)
        turns = (context == END).cumsum(1)
        memory = self._memory(self.read_norm(read), turns, turns[:, -1:] + 1)
        return torch.cat([read[:, -1], cells.flatten(1)], 1), *memory

    def step(
        self,
        pieces: Tensor,
        state: Tensor,
        context: Tensor,
        keys: Tensor,
        values: Tensor,
        sources: Tensor,
        bias: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Read a piece for each row, in its likeliest case.

        Returns the next piece's log chances, the ids as read, and the state.
        """
        vocabulary, width = self.reader.vocabulary, self.config.width
        ids = torch.where(
            pieces * CASES == END, END, vocabulary.with_case(state[:, :width], pieces)
        )
        read, cells = self.reader(ids.unsqueeze(1), state[:, width:].unflatten(1, (4, -1)))
        memory = Memory(keys, values, sources, bias)
        states, pointed = (each[:, 0] for each in self._decode(read, self.read_norm(read), memory))
        chances = vocabulary.piece_logits(states).log_softmax(-1) + pointed[:, :1].log()
        # A logarithm is slow, so only the pieces that can be copied leave log space.
        copied = context // CASES
        gains = torch.zeros_like(chances).scatter_add(1, copied, pointed[:, 1:]).gather(1, copied)
        chances = chances.scatter(1, copied, (chances.gather(1, copied).exp() + gains).log())
        return chances, ids, torch.cat([states, cells.flatten(1)], 1)

    def signatures(self) -> dict[str, dict[str, Input]]:
        conversations = Input(torch.int64, ("rows", "length"))
        return {
            "score": {"ids": conversations, "is_scored": conversations},
            "encode": {"context": conversations},
            "step": {
                "pieces": Input(torch.int64, ("rows",)),
                "state": Input(torch.float32, ("rows", self.config.width + 4 * self.config.cells)),
                "context": conversations,
                "keys": Input(torch.float32, ("rows", HEADS, self.head_size, "length")),
                "values": Input(torch.float32, ("rows", HEADS, "length", self.head_size)),
                "sources": Input(torch.float32, ("rows", POINTER_SIZE, "length")),
                "bias": Input(torch.float32, ("rows", HEADS + 1, 1, "length")),
            },
        }

    def _likelihood(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        vocabulary = self.reader.vocabulary
        inputs = F.pad(ids, (1, 0), value=END)[:, :-1]
        read, _ = self.reader(inputs)
        normed, turns = self.read_norm(read), (inputs == END).cumsum(1)
        states, pointed = self._decode(read, normed, self._memory(normed, turns, turns))
        written, hits = vocabulary.piece_likelihood(states, ids)
        is_copy = (ids // CASES).unsqueeze(2) == (inputs // CASES).unsqueeze(1)
        chances = written.exp() * pointed[..., 0] + (pointed[..., 1:] * is_copy).sum(-1)
        return chances.clamp(min=1e-30).log() + vocabulary.case_likelihood(states, ids), hits

    def _memory(self, normed: Tensor, turns: Tensor, asking_turns: Tensor) -> Memory:
        # The first mark counts as a turn of its own, so that even an opener has something to see.
        turns = F.pad(turns[:, 1:], (1, 0))
        back = (asking_turns.unsqueeze(2) - turns.unsqueeze(1)).unsqueeze(1)
        bias = torch.where(back > 0, (1 - back) * self.recency, _UNSEEN)
        # A token is found by what led up to it, which lets a name be copied piece after piece.
        previous = F.pad(normed, (0, 0, 1, 0))[:, :-1]
        sources = self.source(torch.cat([previous, normed], -1)).mT * POINTER_SIZE**-0.5
        keys = _by_head(self.key(normed)).mT * self.head_size**-0.5
        return Memory(keys, _by_head(self.value(normed)), sources, bias.to(keys.dtype))

    def _decode(self, read: Tensor, normed: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """Output states; and the chance of using the vocabulary, then of copying each token."""
        attention = _by_head(self.query(normed)) @ memory.keys + memory.bias[:, :HEADS]
        found = (attention.softmax(-1) @ memory.values).transpose(1, 2).flatten(2)
        states = self.dropout(self.norm(self.gated(read + self.attended(found))))
        pointing = self.pointer(states) @ memory.sources + memory.bias[:, HEADS]
        return states, torch.cat([self.sentinel(states), pointing], -1).float().softmax(-1)


def _by_head(states: Tensor) -> Tensor:
    return states.view(*states.shape[:2], HEADS, -1).transpose(1, 2)
