"""BERT with one BMES head per segmentation standard."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import torch
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from cws.corpora.folding import simplify
from cws.corpora.formats import Sentence
from cws.files import write_atomically

# A run of letters or of digits is one token: the decoder's rules never cut inside one.
_UNIT = re.compile(r"[a-z]+|[0-9]+|\S")
_PAUSES = frozenset("。!?;,、:")
_MAX_UNITS = 126
_BATCH_TOKENS = 1536
_LEARNING_RATE = 1e-4
_STEPS_PER_CHECKPOINT = 100
_UNLABELLED = -100
# This corpus is too small for its head to converge in one pass.
_SEEN_TWICE = "ud"


class _Piece(NamedTuple):
    """A stretch of one text, short enough for the encoder."""

    text: int
    tokens: list[int]
    starts: list[int]
    ends: list[int]


def _batches(pieces: Sequence[_Piece]) -> Iterator[list[int]]:
    """Indices of pieces, grouped by length so that little is padding."""
    batch: list[int] = []
    for index in sorted(range(len(pieces)), key=lambda i: len(pieces[i].tokens)):
        if batch and (len(batch) + 1) * (len(pieces[index].tokens) + 2) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


class Teacher(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, pretrained: str, layers: int, standards: Sequence[str]) -> None:
        super().__init__()
        self.standards = list(standards)
        self.tokenizer = AutoTokenizer.from_pretrained(pretrained)
        self.encoder = AutoModel.from_pretrained(
            pretrained,
            num_hidden_layers=layers,
            add_pooling_layer=False,
            attn_implementation="eager",
            # One pass over the data does not overfit, and dropout is slow on a CPU.
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
        self.encoder.embeddings.word_embeddings.requires_grad_(False)
        # Each head is a correction to a shared one, so a small corpus starts from the consensus.
        self.shared_head = torch.nn.Linear(self.encoder.config.hidden_size, 4)
        self.heads = torch.nn.Linear(self.encoder.config.hidden_size, 4 * len(standards))
        torch.nn.init.zeros_(self.heads.weight)
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.to(self.device)
        self._token_ids: dict[str, int] = {}

    def _token(self, unit: str) -> int:
        if unit not in self._token_ids:
            # BERT's vocabulary has only the traditional forms of these marks.
            plain = unit.translate(str.maketrans("“”‘’—…", "「」『』─⋯"))
            ids = self.tokenizer.encode(plain[:20], add_special_tokens=False)
            self._token_ids[unit] = ids[0] if ids else self.tokenizer.unk_token_id
        return self._token_ids[unit]

    def _pieces(self, texts: Sequence[str]) -> list[_Piece]:
        pieces = []
        for index, text in enumerate(texts):
            folded = "".join(simplify(character).lower()[0] for character in text)
            units = list(_UNIT.finditer(folded))
            start = 0
            while start < len(units):
                end = min(start + _MAX_UNITS, len(units))
                if end < len(units):
                    later_half = range(end, start + _MAX_UNITS // 2, -1)
                    end = next((i for i in later_half if units[i - 1][0] in _PAUSES), end)
                part, start = units[start:end], end
                tokens = [self._token(unit[0]) for unit in part]
                pieces.append(
                    _Piece(index, tokens, [u.start() for u in part], [u.end() for u in part])
                )
        return pieces

    def forward(self, pieces: Sequence[_Piece]) -> torch.Tensor:
        """Scores by piece, token, standard and tag."""
        first, last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        rows = [torch.tensor([first, *piece.tokens, last]) for piece in pieces]
        pad = self.tokenizer.pad_token_id
        ids = torch.nn.utils.rnn.pad_sequence(rows, True, pad).to(self.device)
        with torch.autocast(self.device.type, torch.bfloat16):
            hidden = self.encoder(ids, attention_mask=ids != pad).last_hidden_state[:, 1:-1]
        hidden = hidden.float()
        return self.heads(hidden).unflatten(-1, (-1, 4)) + self.shared_head(hidden).unsqueeze(2)

    def _examples(self, gold: dict[str, list[Sentence]]) -> tuple[list[_Piece], list[torch.Tensor]]:
        """Pieces and their tags by standard. Standards that share a text share its pieces."""
        cuts_by_text: dict[tuple[str, int], dict[int, set[int]]] = {}
        for standard, sentences in gold.items():
            for sentence in sentences:
                cuts = {0, *accumulate(map(len, sentence.words))}
                for copy in range(2 if standard == _SEEN_TWICE else 1):
                    by_standard = cuts_by_text.setdefault((sentence.text, copy), {})
                    by_standard[self.standards.index(standard)] = cuts
        pieces = self._pieces([text for text, _ in cuts_by_text])
        all_cuts = list(cuts_by_text.values())
        labels = []
        for piece in pieces:
            tags = torch.full((len(piece.tokens), len(self.standards)), _UNLABELLED)
            for head, cuts in all_cuts[piece.text].items():
                spans = zip(piece.starts, piece.ends, strict=True)
                # Bit 0: the token starts a word. Bit 1: it ends one.
                tags[:, head] = torch.tensor([(s in cuts) + 2 * (e in cuts) for s, e in spans])
            labels.append(tags)
        return pieces, labels

    def fit(self, gold: dict[str, list[Sentence]], checkpoint: Path, seed: int) -> None:
        """Make one pass over the gold data, carrying on from the checkpoint if there is one."""
        pieces, labels = self._examples(gold)
        batches = list(_batches(pieces))
        random.Random(seed).shuffle(batches)
        trained = [weight for weight in self.parameters() if weight.requires_grad]
        optimizer = torch.optim.AdamW(trained, weight_decay=0.01, betas=(0.9, 0.99), fused=True)
        done = 0
        if checkpoint.exists():
            state = torch.load(checkpoint, self.device, weights_only=True)
            self.load_state_dict(state["weights"])
            optimizer.load_state_dict(state["optimizer"])
            done = state["steps"]
        self.train()
        total = len(batches)
        bar = tqdm(range(done, total), "teacher", initial=done, total=total, mininterval=5)
        for step in bar:
            warm_up = (step + 1) / (0.04 * total + 1)
            optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(warm_up, 1 - step / total)
            scores = self([pieces[i] for i in batches[step]])
            rows = [labels[i] for i in batches[step]]
            tags = torch.nn.utils.rnn.pad_sequence(rows, True, _UNLABELLED).to(self.device)
            losses = torch.nn.functional.cross_entropy(
                scores.movedim(-1, 1), tags, reduction="none"
            )
            # A token that two standards label counts once.
            loss = (losses.sum(-1) / (tags != _UNLABELLED).sum(-1).clamp(min=1)).mean()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            bar.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
            if (step + 1) % _STEPS_PER_CHECKPOINT == 0 or step + 1 == total:
                state = {"weights": self.state_dict(), "optimizer": optimizer.state_dict()}
                with write_atomically(checkpoint) as file:
                    torch.save({**state, "steps": step + 1}, file)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def segment(self, texts: Sequence[str]) -> dict[str, list[list[str]]]:
        """Each text's words under each standard, without whitespace."""
        self.eval()
        pieces = self._pieces(texts)
        cuts: list[list[list[int]]] = [[[] for _ in texts] for _ in self.standards]
        for batch in _batches(pieces):
            chances = self([pieces[i] for i in batch]).softmax(-1)
            # The tokens on both sides of a gap vote on it.
            votes = chances[:, 1:, :, 1::2].sum(-1) + chances[:, :-1, :, 2:].sum(-1)
            for index, by_head in zip(batch, (votes > 1).transpose(1, 2).tolist(), strict=True):
                piece = pieces[index]
                for head, gaps in enumerate(by_head):
                    marked = zip(piece.starts, [True, *gaps], strict=False)
                    cuts[head][piece.text] += [start for start, is_cut in marked if is_cut]
        return {
            standard: [_words(text, sorted(at)) for text, at in zip(texts, by_text, strict=True)]
            for standard, by_text in zip(self.standards, cuts, strict=True)
        }


def _words(text: str, starts: list[int]) -> list[str]:
    spans = zip(starts, [*starts[1:], len(text)], strict=False)
    return " ".join(text[start:end] for start, end in spans).split()
