"""What every test shares: real data on request, no network, no display, no random failures."""

import functools
import ipaddress
import os
import signal
import socket
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["MPLBACKEND"] = "Agg"
if folder := os.environ.get("FASTENS_DATA"):
    os.environ["FASTENS_DATA"] = str(Path(folder).resolve())  # some tests change directory

# A first call compiles its kernel, so no example can be held to a deadline.
settings.register_profile(
    "fastens", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("fastens")

BUILT_IN = {"breast", "iris", "wine", "digits", "gauss", "checkerboard"}


@pytest.fixture(scope="session")
def load_data():
    """`load_data(name)` gives a data set, or skips the test if that needs an absent folder."""

    @functools.cache
    def load(name):
        from fastens import datasets

        if name not in BUILT_IN and not os.environ.get("FASTENS_DATA"):
            pytest.skip(f"needs {name}.csv: set FASTENS_DATA to its folder (see docs/data.md)")
        return datasets.load(name)

    return load


def require_loopback(host):
    """Fail the test unless `host` is this machine; `except Exception` cannot swallow that."""
    host = os.fsdecode(host or "localhost")
    try:
        address = ipaddress.ip_address(host)
        local = address.is_loopback or address.is_unspecified
    except ValueError:
        local = host in {"localhost", socket.gethostname()}
    if not local:
        pytest.fail(f"tests must not use the network, but this one asked for {host}")


def guard_lookup(lookup):
    def guarded(host, *args, **kwargs):
        require_loopback(host)
        return lookup(host, *args, **kwargs)

    return guarded


def guard_method(method):
    def guarded(sock, *args):
        if sock.family in {socket.AF_INET, socket.AF_INET6}:
            require_loopback(args[-1][0])
        return method(sock, *args)

    return guarded


@pytest.fixture(scope="session", autouse=True)
def ctrl_c():
    """A shell starts background jobs with SIGINT ignored, and tests of Ctrl-C would never end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def no_network():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("getaddrinfo", "gethostbyname"):
            patch.setattr(socket, name, guard_lookup(getattr(socket, name)))
        for name in ("connect", "connect_ex", "sendto"):
            patch.setattr(socket.socket, name, guard_method(getattr(socket.socket, name)))
        patch.setenv("no_proxy", "*")  # a proxy on this machine would be a way round the guard
        yield
