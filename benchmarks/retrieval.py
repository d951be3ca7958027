"""BM25 search over held-out passages, with gold words and phrases as the queries."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import cws
from benchmarks import common
from cws.corpora.formats import read_corpus
from cws.integrations.tokenizer import is_term

SETS = ("pku", "msr", "gsdsimp", "gcdt", "medical", "cityu")
QUERIES, TOP, K1, B = 2000, 10, 1.2, 0.75


def measure(
    cut: Callable[[str], list[str]], passages: list[str], queries: list[dict[str, set[int]]]
) -> tuple:
    documents = [Counter(filter(is_term, cut(passage))) for passage in passages]
    mean_length = sum(document.total() for document in documents) / len(documents)
    index: dict[str, dict[int, float]] = defaultdict(dict)
    for number, document in enumerate(documents):
        damping = K1 * (1 - B + B * document.total() / mean_length)
        for term, count in document.items():
            index[term][number] = count * (K1 + 1) / (count + damping)

    def recall(query: str, relevant: set[int]) -> float:
        scores: Counter[int] = Counter()
        for postings in (index.get(term, {}) for term in cut(query)):
            rarity = math.log(1 + (len(documents) - len(postings) + 0.5) / (len(postings) + 0.5))
            scores.update({number: rarity * weight for number, weight in postings.items()})
        return len(relevant.intersection(n for n, _ in scores.most_common(TOP))) / min(
            len(relevant), TOP
        )

    recalls = (100 * sum(recall(*item) for item in kind.items()) / len(kind) for kind in queries)
    return *recalls, f"{len(index):,}", f"{sum(map(len, index.values())):,}"


def run(data_dir: Path) -> None:
    """A passage is relevant when its gold words hold the query."""
    gold = [
        s.words for name in SETS for s in read_corpus(data_dir / "segmented" / name / "test.txt")
    ]
    queries = []
    for size in (1, 2):
        holders: dict[str, set[int]] = defaultdict(set)
        for number, words in enumerate(gold):
            for start in range(len(words) - size + 1):
                if all(len(word) > 1 and word.isalpha() for word in words[start : start + size]):
                    holders["".join(words[start : start + size])].add(number)
        queries.append(
            {query: holders[query] for query in random.Random(0).sample(sorted(holders), QUERIES)}
        )
    tools = {"cws": cws.cut_for_search, "jieba": common.quiet_jieba().lcut_for_search}
    passages = list(map("".join, gold))
    common.print_table(
        ("Search mode", f"Recall at {TOP}, words", "Two-word phrases", "Terms", "Postings"),
        ((name, *measure(cut, passages, queries)) for name, cut in tools.items()),
    )
