"""Start Eaves: the database, the workers and the web server. Ctrl-C stops them all.

The data is kept in EAVES_DATA_DIR. With DATABASE_URL set, that PostGIS database is used.
"""

import os
import re
import socket
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from ipaddress import ip_address
from select import select

from core.errors import EavesError
from eaves import installation, processes
from eaves.terminal import say

EVERY_ADDRESS = ("0.0.0.0", "::")
PUBLIC_URL = re.compile(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?/?", re.IGNORECASE)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="default: 8000")
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 serves other machines too")
    parser.add_argument(
        "--public-url",
        default=os.environ.get("EAVES_PUBLIC_URL", ""),
        help="the address that users type, such as https://eaves.example.org",
    )
    parser.add_argument(
        "--no-workers", action="store_true", help="leave every job to `eaves worker`"
    )


def run(args: Namespace, prepare: Callable[[], None] = lambda: None) -> None:
    listener = _listen(args.host, args.port)
    address = _publish(args.host, listener.getsockname()[1], args.public_url)
    with (
        suppress(KeyboardInterrupt),
        listener,
        installation.opened(leads=True),
        ExitStack() as stack,
    ):
        from core.accounts import first_administrator, sign_in_path

        prepare()
        server = stack.enter_context(processes.web_server(listener))
        queues = () if args.no_workers else processes.QUEUES
        clusters = [stack.enter_context(processes.Cluster(queue)) for queue in queues]
        _wait_until_ready(server, *listener.getsockname()[:2])

        administrator = first_administrator()
        if administrator.has_usable_password():
            print(f"Eaves is running at {address}/", flush=True)
        else:
            link = address + sign_in_path(administrator)
            print(f"Eaves is running. This link signs you in, once:\n\n  {link}\n", flush=True)
        if not (ip_address(listener.getsockname()[0]).is_loopback or address.startswith("https")):
            say("Passwords cross the network unencrypted, unless a proxy adds TLS.")
        say("Press Ctrl-C to stop.")
        processes.watch([server, *clusters])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except (OSError, OverflowError, ValueError) as error:
        raise EavesError(
            f"Cannot listen on {host}:{port}: {error}. Try another --port or --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _publish(host: str, port: int, public_url: str) -> str:
    """Tell the settings which names Eaves answers to, and return the address that users type."""
    name = f"[{host}]" if ":" in host else host
    if public_url:
        if not PUBLIC_URL.fullmatch(public_url):
            raise EavesError("--public-url must look like https://eaves.example.org, with no path.")
        os.environ.update(EAVES_PUBLIC_URL=public_url, EAVES_HOSTS=name)
        return public_url.rstrip("/")
    everywhere = host in EVERY_ADDRESS
    os.environ["EAVES_HOSTS"] = "*" if everywhere else name
    return f"http://{socket.gethostname() if everywhere else name}:{port}"


def _wait_until_ready(server: processes.Service, host: str, port: int) -> None:
    # One request, however long it takes: the server would log each one that was given up.
    with suppress(OSError), closing(HTTPConnection(host, port)) as connection:
        connection.request("GET", "/healthz", headers={"Host": "localhost"})
        while server.is_running:
            if select([connection.sock], [], [], processes.WATCH_SECONDS)[0]:
                connection.getresponse().read()
                return
    raise EavesError("The web server did not start. The lines above say why.")
