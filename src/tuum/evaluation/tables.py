"""The results as rows of cells, for the terminal and the report alike."""

from tuum.evaluation.results import Results

LEGEND = (
    "Scores run to 100 (ROUGE and BERTScore are F1), with 95% bootstrap intervals. "
    "p is from a paired randomization test "
    "against the first system. Novel: word pairs that the source lacks. Repeated: word triples "
    "said before. Unsupported: sentences that fail `tuum verify`. Time: the median for a document."
)


def score_table(results: Results) -> list[list[str]]:
    rows = [["System", *results.metrics]]
    for run, estimates, p_values in zip(
        results.runs, results.estimates, results.p_values, strict=True
    ):
        cells = [run.system.name]
        for name in results.metrics:
            mean, low, high = (100 * value for value in estimates[name])
            test = f"\np={p_values[name]:.3f}" if p_values else ""
            cells.append(f"{mean:.1f} [{low:.1f}, {high:.1f}]{test}")
        rows.append(cells)
    return rows


def statistics_table(results: Results) -> list[list[str]]:
    rows = [["System", "Words", "Novel", "Repeated", "Unsupported", "Time"]]
    for run in results.runs:
        shares = (f"{run.mean(name):.1%}" for name in ("novel", "repeated", "unsupported"))
        time = "" if run.seconds_each is None else f"{run.seconds_each * 1000:,.1f} ms"
        rows.append([run.system.name, f"{run.mean('words'):.0f}", *shares, time])
    return rows
