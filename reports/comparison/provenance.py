"""What did not run, and how to run the rest again."""

from collections.abc import Iterator

from ...harness.core.records import ALL_STUDIES
from ...harness.errors import counted, listed
from ...harness.results.run import RunResults
from ..page.blocks import Block, Listing, Section, Table, Text
from ..page.wording import capitalised

_MAX_TRACEBACKS, _MAX_LINES = 5, 8
GAPS_TITLE = "Missing results and warnings"


def gaps_section(results: RunResults) -> Section:
    if (gaps := results.gaps).empty:
        nothing = "No fit failed, is missing or fell back, and no study was skipped."
        return Section(GAPS_TITLE, [Text(nothing)], is_folded=True)
    caption = (
        "Failed, damaged and missing fits are tried again by the same command. A fallback took the "
        "strongest genes where too few were significant."
    )
    grouped = results.grouped_gaps()
    counts, names = grouped.iloc[:, :3], grouped.iloc[:, 3:]
    shown = counts.join(names.map(listed)).assign(methods=names["methods"].map(_all_of))
    data = counts.join(names.map("; ".join))
    blocks: list[Block] = [Table("gaps", caption, shown.rename(columns=capitalised), data)]
    failures = gaps[gaps["traceback"] != ""].drop_duplicates(["method", "reason"])
    for gap in failures.head(_MAX_TRACEBACKS).itertuples():
        blocks.append(Listing(f"Traceback of {gap.method} on {gap.study}", gap.traceback))
    return Section(GAPS_TITLE, blocks, is_folded=not results.unfinished)


def _all_of(names: list[str]) -> str:
    return listed(names, most=len(names))


def gap_lines(results: RunResults) -> Iterator[str]:
    """The gravest gaps, for a terminal."""
    grouped = results.grouped_gaps()
    grouped = grouped[grouped["kind"] != "warning"]
    for kind, reason, count, methods, studies, _ in grouped.head(_MAX_LINES).to_numpy():
        is_general = kind == "fallback" or studies == [ALL_STUDIES]
        where = "" if is_general else f" on {listed(studies, 4)[:100]}"
        why = reason.partition("\n")[0]
        yield f"{capitalised(kind)} ({count:,}): {listed(methods)}{where}: {why[:300]}"
    if len(grouped) > _MAX_LINES:
        yield f"The report lists {counted(len(grouped) - _MAX_LINES, 'more reason')}."
    if results.unfinished:
        yield "The report has the details. The same run tries these again."


def provenance_section(results: RunResults) -> Section:
    blocks: list[Block] = []
    for request in results.requests:
        versions = ", ".join(f"{name} {version}" for name, version in request.versions.items())
        first = " (of the first job)" if len(request.jobs) > 1 else ""
        blocks += [
            Listing("Command", request.command, is_open=True),
            Listing(f"Resolved config{first}", request.jobs[0].config),
            Text(versions, "note"),
        ]
    caption = "Hashes of the files that were read, or (shortened) of the simulated values."
    blocks.append(Table("data-hashes", caption, results.data_hashes()))
    return Section("What was run", blocks, is_folded=True)
