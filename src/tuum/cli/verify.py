"""`tuum verify`."""

import sys
from pathlib import Path

import click

from tuum.cli import options
from tuum.cli.streams import FILE, read_document, write_json, write_lines


@click.command(short_help="Check any summary against its source.")
@click.argument("source", type=FILE)
@click.argument("summary", type=FILE)
@options.lang
@click.option("--format", "form", type=click.Choice(["text", "markdown", "json"]), default="text")
def verify(source: Path, summary: Path, lang: str | None, form: str) -> None:
    """Check each sentence of the file SUMMARY against the file SOURCE.

    Names, numbers, dates and negation are compared, allowing for inflection.
    The exit status is 1 if a sentence is unsupported.
    """
    from tuum import verification
    from tuum.render.verdict import lay_out_verdict

    document = read_document(source, lang)
    verdict = verification.verify(document, read_document(summary, document.language))
    if form == "json":
        write_json(sys.stdout.buffer, verdict.to_dict(), indent=2)
    else:
        write_lines(sys.stdout.buffer, lay_out_verdict(verdict), form)
    if not verdict.supported:
        raise SystemExit(1)
