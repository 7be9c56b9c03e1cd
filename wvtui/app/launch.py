"""Running the workbench on a real terminal."""

import asyncio
import signal
import sys

from wvtui.app.background import let_tasks_unwind
from wvtui.app.workbench import Workbench

_UNWIND_SECONDS = 1.2


def launch(app: Workbench) -> None:
    async def run() -> None:
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, app.exit)
        await app.run_async()

    asyncio.run(run())
    let_tasks_unwind(_UNWIND_SECONDS)
    if app.return_code:
        sys.exit(app.return_code)
