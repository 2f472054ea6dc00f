"""Checks any summary against its source, whoever wrote it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuum.document import Document, Sentence
from tuum.grounding.evidence import Evidence, Finding
from tuum.languages import load_language
from tuum.readers import as_document
from tuum.summary import source_to_dict


@dataclass(frozen=True, slots=True)
class Verdict:
    """A summary is as sound as its weakest sentence."""

    sentences: tuple[Finding, ...]

    @property
    def supported(self) -> bool:
        return all(finding.supported for finding in self.sentences)

    @property
    def score(self) -> float:
        return min(finding.score for finding in self.sentences)

    @property
    def sources(self) -> tuple[Sentence, ...]:
        return tuple(dict.fromkeys(s for finding in self.sentences for s in finding.sources))

    def to_dict(self) -> dict[str, Any]:
        sentences = [
            {
                "text": finding.text,
                "supported": finding.supported,
                "score": round(finding.score, 3),
                "problems": list(finding.problems),
                "sources": list(map(source_to_dict, finding.sources)),
            }
            for finding in self.sentences
        ]
        return {"supported": self.supported, "score": round(self.score, 3), "sentences": sentences}


def verify(
    text: str | Path | Document, claim: str | Path | Document, lang: str | None = None
) -> Verdict:
    """Checks each sentence of `claim` against `text`. The check is lexical: see docs/verify.md."""
    document = as_document(text, lang)
    evidence = Evidence(document.sentences, load_language(document.language))
    sentences = as_document(claim, document.language).sentences
    # A summary's own headings claim nothing. They cannot be told from unfinished lines by length.
    claims = [s for s in sentences if s.kind != "heading" or _states_something(s, document)]
    return Verdict(tuple(evidence.check(_with_speaker(s)) for s in claims or sentences))


def _states_something(heading: Sentence, document: Document) -> bool:
    has_figures = any(map(str.isdigit, heading.text))
    return (len(heading.text.split()) > 3 or has_figures) and heading.text not in document.text


def _with_speaker(sentence: Sentence) -> str:
    text = " ".join(sentence.text.split())
    return f"{sentence.speaker}: {text}" if sentence.speaker else text
