import os

import pytest

from wvtui.engine.common import resources
from wvtui.engine.training.settings import Settings

GROUPS = {
    "version 2": (
        "0::/slurm/job/step",
        {
            "slurm/job/cpu.max": "200000 100000",
            "slurm/job/memory.max": "400000000",
            "slurm/job/step/cpu.max": "max 100000",
            "slurm/job/step/memory.max": "max",
        },
    ),
    "version 1": (
        "4:cpu,cpuacct:/job\n7:memory:/job",
        {
            "cpu,cpuacct/job/cpu.cfs_quota_us": "150000",
            "cpu,cpuacct/job/cpu.cfs_period_us": "100000",
            "cpu,cpuacct/cpu.cfs_quota_us": "-1",
            "cpu,cpuacct/cpu.cfs_period_us": "100000",
            "memory/job/memory.limit_in_bytes": "400000000",
        },
    ),
}


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "_MOUNT", tmp_path)
    monkeypatch.setattr(resources, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    return tmp_path


@pytest.mark.parametrize(("membership", "files"), GROUPS.values(), ids=GROUPS)
def test_a_confined_job_gets_its_own_share(machine, membership, files):
    for name, content in (files | {"membership": membership}).items():
        (machine / name).parent.mkdir(parents=True, exist_ok=True)
        (machine / name).write_text(content + "\n")
    assert Settings().resolved(10**6).threads == 2
    assert resources.permitted_memory() == 400_000_000


def test_affinity_and_the_sites_default_set_the_threads(machine, monkeypatch):
    assert Settings().resolved(10**6).threads == 64
    monkeypatch.setenv("WVTUI_THREADS", "3")
    assert Settings().resolved(10**6).threads == 3
    assert Settings(threads=5).resolved(10**6).threads == 5
