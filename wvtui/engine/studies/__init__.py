"""The table of studies. It names their modules without importing them."""

import importlib

from wvtui.engine.studies.study import Study

STUDIES = {
    "axis": ("Study", "axis"),
}
"""Each study's heading in the help, and its module here, which has a `STUDY`."""


def study_named(name: str) -> Study:
    study: Study = importlib.import_module(f"{__name__}.{STUDIES[name][1]}").STUDY
    return study
