"""Read entities off PKU part-of-speech tags and phrase brackets."""

from __future__ import annotations

from cws.corpora.formats import Sentence, bmes_tags

_LABELS = {"nr": "PER", "ns": "LOC", "nt": "ORG", "t": "TIME"}
OUTSIDE = "O"
ENTITY_TAGS = [OUTSIDE, *(f"{place}-{label}" for label in _LABELS.values() for place in "BMES")]


def entity_spans(sentence: Sentence) -> list[tuple[int, int, str]]:
    """The outermost entities, in words. Neighbouring time words make one time."""
    tags = sentence.tags or []
    phrases = {
        first: (last, _LABELS[tag])
        for first, last, tag in sorted(sentence.phrases)
        if tag in _LABELS
    }
    spans: list[tuple[int, int, str]] = []
    first = 0
    while first < len(tags):
        last, label = phrases.get(first, (first + 1, _LABELS.get(tags[first], "")))
        if label == "TIME" and spans and spans[-1][1:] == (first, label):
            first = spans.pop()[0]
        if label:
            spans.append((first, last, label))
        first = last
    return spans


def entity_tags(sentence: Sentence) -> list[str]:
    tags = [OUTSIDE] * len(sentence.words)
    for first, last, label in entity_spans(sentence):
        tags[first:last] = [f"{place}-{label}" for place in bmes_tags(last - first)]
    return tags
