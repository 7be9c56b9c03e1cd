"""A web server on the loopback that misbehaves on request."""

import gzip
import hashlib
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Site:
    """A server on this machine, and catalogue entries that point at it."""

    def __init__(self, port, workspace):
        self.address, self._catalogue = f"http://127.0.0.1:{port}", workspace / "catalogue.tsv"
        self.files, self.requests = {}, []
        self.starts = []
        """The first byte that each request asked for."""
        self.faults = []
        """One for each request to come: a status, "hang up", or ("cut" or "stall", bytes sent)."""
        self.validator = "ETag"
        """Or "Last-Modified", "weak" or None."""
        self.ignores, self.headers, self.longest_range = set(), {}, None
        self.tells_length, self.compresses = True, False
        self.over = threading.Event()

    def offer(self, name, kind, content):
        self.files[f"/{name}.gz"] = content
        checksum = f"sha256:{hashlib.sha256(content).hexdigest()}"
        self._catalogue.parent.mkdir(parents=True, exist_ok=True)
        self._catalogue.write_text(
            "name\tkind\tbytes\tchecksum\turl\n"
            f"{name}\t{kind}\t{len(content)}\t{checksum}\t{self.address}/{name}.gz\n"
        )

    def version_headers(self, content):
        version = hashlib.sha256(content).hexdigest()
        return {
            "ETag": {"ETag": f'"{version}"'},
            "weak": {"ETag": f'W/"{version}"'},
            "Last-Modified": {"Last-Modified": f"1 Jan {1000 + int(version, 16) % 999} 00:00 GMT"},
            None: {},
        }[self.validator]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        asked = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", "bytes=0-"))
        site.starts.append(int(asked[1]))
        site.requests.append(self.path)
        fault = site.faults.pop(0) if site.faults else None
        content = site.files.get(self.path.partition("?")[0])
        if content is None or isinstance(fault, int):
            self._begin(fault or 404, site.headers)
        elif fault != "hang up":
            body = self._answer(site, content, int(asked[1]))
            how, count = fault or (None, len(body))
            self.wfile.write(body[:count])
            if how == "stall":
                site.over.wait()
                self.wfile.write(body[count:])

    def _answer(self, site, content, start):
        status, headers = 200, site.version_headers(content)
        is_same = self.headers.get("If-Range") in (None, *headers.values())
        if site.compresses:
            content, headers["Content-Encoding"] = gzip.compress(content, mtime=0), "gzip"
        if start and "Range" not in site.ignores and (is_same or "If-Range" in site.ignores):
            total, content = len(content), content[start:][: site.longest_range]
            span = f"{start}-{start + len(content) - 1}" if content else "*"
            status, headers["Content-Range"] = 206 if content else 416, f"bytes {span}/{total}"
        if site.tells_length:
            headers["Content-Length"] = len(content)
        self._begin(status, headers)
        return content

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def handle_error(self, *arguments):
        if not isinstance(sys.exception(), ConnectionError):  # a client may leave
            super().handle_error(*arguments)
