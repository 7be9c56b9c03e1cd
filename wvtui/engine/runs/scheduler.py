"""What a cluster's scheduler tells this process."""

import os


def is_scheduled() -> bool:
    """Under SLURM or torchrun, a process that outlived its command would be killed."""
    return "SLURM_JOB_ID" in os.environ or "TORCHELASTIC_RUN_ID" in os.environ
