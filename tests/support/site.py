"""A loopback web server whose pages a test sets."""

from collections import namedtuple
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

Request = namedtuple("Request", "path headers body")


class Site:
    def __init__(self, port):
        self.host = f"127.0.0.1:{port}"
        self.url = f"http://{self.host}"
        self.pages, self.requests = {}, []

    def put(self, path, body=b"", status=200, **headers):
        """`body` is text, bytes, or a function that writes the whole reply to the socket's file."""
        self.pages[path] = (body.encode() if isinstance(body, str) else body, status, headers)
        return self.url + path


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        site.requests.append(
            Request(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        )
        body, status, headers = site.pages.get(self.path.partition("?")[0], (b"", 404, {}))
        with suppress(ConnectionError):
            if callable(body):
                body(self.wfile)
                return
            self.send_response(status)
            for name, value in {"content_length": len(body), **headers}.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.site = Site(server.server_port)
        Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server.site
        finally:
            server.shutdown()
