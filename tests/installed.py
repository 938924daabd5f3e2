"""Running Eaves as a user does: as a command, or as a server with its own data folder."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

EAVES = [sys.executable, "-m", "eaves"]


def eaves(*arguments, data_dir=None, **variables):
    environment = os.environ | variables | ({"EAVES_DATA_DIR": str(data_dir)} if data_dir else {})
    command = [*EAVES, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def processes_of(data_dir):
    """The command lines of the living processes that belong to an installation, by id."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        try:
            command = (process / "cmdline").read_bytes().replace(b"\0", b" ").decode()
            command += (process / "comm").read_text() * bool(command)
            marks = command.encode() + (process / "environ").read_bytes()
        except OSError:
            continue
        if command and bytes(data_dir) in marks:
            found[int(process.name)] = command
    return found


class Server:
    def __init__(self, process, data_dir):
        self.process, self.data_dir = process, data_dir
        said = ""
        while not (address := re.search(r"(http://[\w.:]+)/\S*", said)):
            said = process.stdout.readline()
            assert said, "the server ended before it was ready"
        self.link, self.url = address[0], address[1]
        self.cookies = CookieJar()
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))

    def sign_in(self):
        self._opener.open(self.link).close()

    def cookie(self, name):
        return next((cookie.value for cookie in self.cookies if cookie.name == name), "")

    def open(self, path, body=None, method=None, **headers):
        if isinstance(body, dict):
            body, headers["Content-Type"] = json.dumps(body).encode(), "application/json"
        headers["X-CSRFToken"] = self.cookie("eaves_csrf")
        return self._opener.open(Request(self.url + path, body, headers, method=method))

    def call(self, *request):
        with self.open(*request) as response:
            return json.load(response)

    def upload(self, path):
        id = self.call("/api/uploads/", {"name": path.name, "size": path.stat().st_size})["id"]
        self.call(f"/api/uploads/{id}/content/", path.read_bytes(), "PUT")
        return id

    @contextmanager
    def jobs_paused(self):
        workers = [id for id, line in processes_of(self.data_dir).items() if "jobs.cluster" in line]
        try:
            for id in workers:
                os.kill(id, signal.SIGSTOP)
            yield
        finally:
            for id in workers:
                os.kill(id, signal.SIGCONT)

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        return self.process.wait(60)


@contextmanager
def serving(data_dir, command="up", *options, **variables):
    environment = os.environ | variables | {"EAVES_DATA_DIR": str(data_dir)}
    arguments = [*EAVES, command, "--port=0", *options]
    with subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process, data_dir)
        finally:
            process.terminate()
