"""Commands that run to their end, and waits with a deadline."""

import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from .errors import BenchError

Command = Sequence[str | Path]
POLL_SECONDS = 0.002


def run(command: Command, *, cwd: Path | None = None, env: Mapping[str, str] | None = None, timeout: float = 60) -> str:
    """Give the command's standard output, or fail with its standard error."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(
            command, cwd=cwd, env=env, timeout=timeout, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
    except OSError as error:
        raise BenchError(f"cannot run {name}: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise BenchError(f"{name} did not end within {timeout} s") from error
    if done.returncode != 0:
        raise BenchError(f"{name} exited with {done.returncode}:\n{(done.stderr or done.stdout)[-2000:]}")
    return done.stdout


def wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    """Poll the condition; say whether it came true in time."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if condition():
            return True
        time.sleep(POLL_SECONDS)
    return False
