"""The command that checks an installation."""

from dataclasses import asdict

from wvtui.cli.arguments import AsJson
from wvtui.cli.printing import Column, notify, print_json, print_table, progress_bar
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.library.doctor import Verdict, examine


def doctor(as_json: AsJson = False) -> None:
    """Check torch, the GPU, Triton, numba, Annoy and the terminal, and say how to mend faults."""
    with progress_bar() as progress:
        findings = list(examine(progress))
    rows = list(map(asdict, findings))
    if as_json:
        print_json({"checks": rows})
    else:
        print_table([Column("check"), Column("verdict"), Column("detail")], rows)
        notify(*(f"{found.check}: {found.remedy}" for found in findings if found.remedy))
    if failed := [found.check for found in findings if found.verdict == Verdict.FAILED]:
        raise WvtuiError(f"These checks failed: {', '.join(failed)}.")
