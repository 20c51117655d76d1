"""Reaching a scheduler, or starting one, and checking its workers before any work."""

import logging
import os
from contextlib import ExitStack
from importlib.metadata import version
from math import ceil
from typing import Any

import dask.config
from distributed import Client, LocalCluster

from evolvelab.core.errors import InputError
from evolvelab.models.secrets import explain

_SECONDS_TO_CONNECT = 10
_MOST_LOCAL_WORKERS = 8
_SETTINGS = {
    "distributed.admin.large-graph-warning-threshold": "1TB",  # snapshots are sent that way, to outlive a worker
    "distributed.nanny.pre-spawn-environ": {},  # Dask would set these variables in this process too
    "distributed.worker.profile.enabled": False,
}
_LEAVE_CTRL_C_TO_THE_RUN = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"


def connect(address: str, size: int, stack: ExitStack, *, patience: float) -> Any:
    """A client, which `stack` closes. `local` starts workers with room for `size` episodes between them."""
    stack.enter_context(dask.config.set(_SETTINGS))
    log = logging.getLogger("distributed")  # it would write over the dashboard what our errors say better
    stack.callback(log.setLevel, log.level)
    log.setLevel(logging.CRITICAL)
    target = stack.enter_context(_local_cluster(size)) if address == "local" else address
    seconds = min(_SECONDS_TO_CONNECT, max(patience, 1))
    try:
        client = Client(target, timeout=seconds, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--cluster {address}: no Dask scheduler answers there ({explain(error)}). "
            "Give one such as tcp://HOST:8786, or `local` to start one, or `none` to do without."
        ) from None
    stack.callback(client.close)
    try:
        client.wait_for_workers(1, timeout=seconds)
    except TimeoutError:
        raise InputError(
            f"--cluster {address}: the scheduler has no workers. Start some with: dask worker {address} --nthreads 8"
        ) from None
    _check_versions(client, address)
    return client


def _local_cluster(size: int) -> Any:
    workers = min(size, os.cpu_count() or 1, _MOST_LOCAL_WORKERS)
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=ceil(size / workers),
        memory_limit=0,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
        preload=[_LEAVE_CTRL_C_TO_THE_RUN],
    )


def _check_versions(client: Any, address: str) -> None:
    ours = version("evolvelab")
    for worker, theirs in sorted(client.run(version, "evolvelab", on_error="return").items()):
        if theirs != ours and not isinstance(theirs, OSError):  # one that has just died is no reason to stop
            has = f"EvolveLab {theirs}" if isinstance(theirs, str) else "no EvolveLab"
            raise InputError(f"--cluster {address}: the worker {worker} has {has}. Install version {ours} there.")
