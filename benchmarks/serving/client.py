"""A server in a process of its own, and connections to it."""

import http.client
import json
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit


class Client:
    """One connection. `seconds` is how long the last request took, up to its answer's last byte."""

    def __init__(self, url):
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc)

    def send(self, method, path, body=None, expected=(200,)):
        content = None if body is None else json.dumps(body).encode()
        start = time.perf_counter()
        self._connection.request(method, path, content, {"Content-Type": "application/json"})
        response = self._connection.getresponse()
        answer, self.status = response.read(), response.status
        self.seconds = time.perf_counter() - start
        if response.status not in expected:
            raise SystemExit(f"{method} {path}: {response.status} {answer[:300]}")
        return json.loads(answer) if "json" in response.getheader("content-type", "") else answer

    def get(self, path, **options):
        return self.send("GET", path, **options)

    def post(self, path, body, **options):
        return self.send("POST", path, body, **options)


class Server:
    def __init__(self, url, process):
        self.url, self._status = url, Path(f"/proc/{process.pid}/status")

    def client(self):
        return Client(self.url)

    def mebibytes(self):
        return int(re.search(r"VmRSS:\s+(\d+)", self._status.read_text())[1]) // 1024


@contextmanager
def serving(db):
    command = [sys.executable, "-m", "samewise", "serve", "--db", db, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield Server(json.loads(process.stdout.readline())["url"], process)
        finally:
            process.send_signal(signal.SIGINT)


def percentiles(seconds):
    ordered = sorted(seconds)
    p50, p99 = (ordered[int(len(ordered) * share)] * 1000 for share in (0.5, 0.99))
    return (
        f"p50 {p50:.1f} ms, p99 {p99:.1f} ms, worst {ordered[-1] * 1000:.0f} ms of {len(ordered)}"
    )
