"""First token vectors, taken from an openly licensed sentence encoder."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 128
#: Large beside the optimizer's steps, so that training adjusts the vectors without erasing them.
SPREAD = 0.4


@torch.inference_mode()
def seed_vectors(tokens: Sequence[str]) -> np.ndarray:
    """The principal components of each token's input vector and its encoding, side by side."""
    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    views = []
    for start in range(0, len(tokens), 512):
        batch = tokenizer(tokens[start : start + 512], padding=True, return_tensors="pt")
        pieces = batch["input_ids"] > tokenizer.sep_token_id
        inputs = (encoder.get_input_embeddings()(batch["input_ids"]) * pieces[..., None]).sum(1)
        outputs = (encoder(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
        views.append(torch.nn.functional.normalize(torch.stack([inputs, outputs], 1), dim=-1))
    centred = torch.cat(views).flatten(1)
    centred -= centred.mean(0)
    vectors = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -WIDTH:]
    # Tokens that the encoder cannot read, such as emoji, would otherwise all start out the same.
    noise = torch.randn(vectors.shape, generator=torch.Generator().manual_seed(0))
    return ((vectors / vectors.std() + 0.1 * noise) * SPREAD).numpy()
