"""What `tuum verify` shows."""

from collections.abc import Iterator

from tuum.render.layout import Line, Run, cite
from tuum.verification import Verdict


def lay_out_verdict(verdict: Verdict) -> Iterator[Line]:
    for finding in verdict.sentences:
        mark = Run("Supported: ", "good") if finding.supported else Run("Unsupported: ", "bad")
        yield Line("heading", [mark, Run(finding.text)])
        for problem in finding.problems:
            yield Line("bullet", [Run(f"{problem[0].upper()}{problem[1:]}.", "bad")])
        for source in sorted(finding.sources):
            said = f"{source.speaker}: {source.text}" if source.speaker else source.text
            yield Line("bullet", [Run(f"{said} [{cite([source])}]", "citation")])
    passed = sum(finding.supported for finding in verdict.sentences)
    yield Line("paragraph", [Run(f"{passed} of {len(verdict.sentences)} sentences are supported.")])
