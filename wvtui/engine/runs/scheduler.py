"""What a cluster's scheduler tells this process."""

import os

from wvtui.engine.training.distributed.agent import is_under_torchrun


def is_scheduled() -> bool:
    """Under SLURM or torchrun, a process that outlived its command would be killed."""
    return "SLURM_JOB_ID" in os.environ or is_under_torchrun()
