"""The way in and the way out of a network that writes `CasedSubwords`."""

from torch import Tensor, nn
from torch.nn import functional as F

from zoo_core.layers.basic import Embedding
from zoo_core.layers.softmax import picked_log_softmax
from zoo_core.text.cased import CASES

_CASE_HIDDEN = 96
#: Vectors are small, as suits the softmax. The layers want them larger.
INPUT_GAIN = 8.0


class CasedVocabulary(nn.Module):
    """Predicts a piece and then its case, so `Deep`, `deep` and `DEEP` share all that is learned.

    One table of vectors serves both as the embedding and as the softmax's weights.
    """

    def __init__(self, vocabulary: int, width: int) -> None:
        super().__init__()
        self.pieces = Embedding(vocabulary // CASES, width)
        self.cases = Embedding(CASES, width)
        self.case_from_state = nn.Linear(width, _CASE_HIDDEN)
        self.case_from_piece = nn.Linear(width, _CASE_HIDDEN, bias=False)
        self.case_output = nn.Linear(_CASE_HIDDEN, CASES)

    def embed(self, ids: Tensor) -> Tensor:
        vectors: Tensor = self.pieces(ids // CASES) + self.cases(ids % CASES)
        return vectors * INPUT_GAIN

    def piece_logits(self, states: Tensor) -> Tensor:
        return F.linear(states, self.pieces.weight)

    def case_logits(self, states: Tensor, pieces: Tensor) -> Tensor:
        from_piece = self.case_from_piece(self.pieces(pieces) * INPUT_GAIN)
        logits: Tensor = self.case_output((self.case_from_state(states) + from_piece).relu())
        return logits

    def with_case(self, states: Tensor, pieces: Tensor) -> Tensor:
        """The id of each piece in its likeliest case."""
        return pieces * CASES + self.case_logits(states, pieces).argmax(-1)

    def piece_likelihood(self, states: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
        """The log chance of each id's piece, and whether it is the favourite."""
        return picked_log_softmax(states, self.pieces.weight, ids // CASES)

    def case_likelihood(self, states: Tensor, ids: Tensor) -> Tensor:
        every = self.case_logits(states, ids // CASES).float().log_softmax(-1)
        return every.gather(-1, (ids % CASES).unsqueeze(-1)).squeeze(-1)
