"""Extraction's speed beside sumy, and how its time and memory grow with the document."""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from common import run_command, timed

# Reports the seconds after start-up, so that start-up cannot flatter the growth.
CHILD = """
import sys, time
from pathlib import Path
import tuum
tuum.summarize("A first text loads the detector and the ranker.")
start = time.perf_counter()
tuum.summarize(Path(sys.argv[1]), words=300)
print(time.perf_counter() - start)
"""


def measure(path):
    """The command's seconds and peak megabytes, and the call's seconds; each the best of three."""
    runs = []
    for _ in range(3):
        call = float(subprocess.check_output([sys.executable, "-c", CHILD, path]))
        runs.append((*run_command("summarize", path, "--words", 300), call))
    return [min(column) for column in zip(*runs, strict=True)]


def growth(texts):
    with TemporaryDirectory() as folder:
        for name, text in texts.items():
            path = Path(folder, "text.txt")
            path.write_text(text, encoding="utf-8")
            seconds, megabytes, call = measure(path)
            print(f"{name:26} command {seconds:5.2f} s {megabytes:5.0f} MB   call {call:6.3f} s")


def against_sumy(text):
    import sumy_peer

    import tuum

    document = tuum.read(text)
    sentences = [sentence.text for sentence in document.sentences[:2000]]
    text = document.text[: document.sentences[1999].end]
    tuum.summarize("A first text loads the ranker.")
    _, ours = timed(tuum.summarize, text, words=300)
    print(f"2,000 sentences ({document.language}): Tuum {ours:.3f} s, with reading")
    for method in sumy_peer.METHODS:
        _, theirs = timed(sumy_peer.summarize, method, sentences, document.language, 300)
        print(f"  sumy {method}: {theirs:.1f} s, given the sentences; ratio {theirs / ours:.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds text/")
    folder = parser.parse_args().data / "text"
    book = (folder / "en_war_and_peace.txt").read_text(encoding="utf-8")
    speeches = (folder / "et_prose_riigikogu.txt").read_text(encoding="utf-8")
    growth(
        {
            "one page": speeches[:3000],
            "about 2,000 sentences": speeches[:200_000],
            "about 20,000 sentences": speeches[:2_000_000],
            "a tenth of War and Peace": book[: len(book) // 10],
            "War and Peace": book,
            "War and Peace ten times": "\n\n".join([book] * 10),
        }
    )
    against_sumy(speeches[:300_000])
    against_sumy(book[:300_000])


if __name__ == "__main__":
    main()
