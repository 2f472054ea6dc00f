"""Made-up documents for the tests."""

import random
from pathlib import Path

EXAMPLES = Path(__file__).parent.parent / "examples"
DEBATE = EXAMPLES / "volikogu.txt"
REPORT = EXAMPLES / "report.md"

CONTRACT = """\
SERVICES AGREEMENT

1. Parties

This Agreement is made between Harbour Data Ltd (the "Supplier") and \
Kestrel Foods Oy (the "Customer").

2. Services

The Supplier shall host the ordering system and keep it available at all hours. The Customer \
shall give the Supplier access to its premises where that is needed. The Supplier shall keep a \
copy of all data in a second location. The Customer may audit the hosting once a year.

3. Term

This Agreement remains in force for 24 months from 1 March 2026. \
Either party may end it for a serious breach.

4. Payment

Invoices are issued monthly and are payable within 30 days. \
Late payments bear interest at 8% a year.

5. Confidentiality

Each party shall keep the other's secrets. The Customer shall not copy the software.
"""

_WORDS = {
    "et": "töövõtja tellija ehitab kontrollib esitab hoiab objekti materjali aruande tähtsa "
    "platsi korras nõuetele vastavalt kirjalikult järelevalve "
    "projekti katuse seina torustiku kooskõlastab",
    "en": "harbour council farmers builds reviews delays bridge budget school river winter railway "
    "quietly northern public annual workers market repairs survey library funding opens village",
}


def filler(count, language="en", seed=0):
    """Sentences that are all different, and about nothing."""
    generator, words = random.Random(seed), _WORDS[language].split()
    return [
        f"{' '.join(generator.sample(words, generator.randint(8, 14))).capitalize()}."
        for _ in range(count)
    ]


def in_paragraphs(sentences, size=5):
    return "\n\n".join(" ".join(sentences[at : at + size]) for at in range(0, len(sentences), size))
