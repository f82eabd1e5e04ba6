"""An HTTPS site on loopback, whose pages a test writes, and which notes all that reaches it."""

import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from .certificates import self_signed


class Hit(NamedTuple):
    method: str
    path: str
    headers: str
    body: str


class _Server(ThreadingHTTPServer):
    def handle_error(self, *_):
        pass  # Chromium drops connections that it opened in advance


class Site:
    def __init__(self, name, folder):
        self.name, self.url, self.hits, self._pages = name, f"https://{name}", [], {}
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                text = body.decode(errors="replace")
                site.hits.append(Hit(self.command, self.path, str(self.headers), text))
                status, headers, data = site._pages.get(self.path.partition("?")[0], (404, {}, b""))
                with suppress(OSError):
                    self.send_response(status)
                    for header in (headers | {"Content-Length": len(data)}).items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(data)

            do_POST = do_PUT = do_DELETE = do_OPTIONS = do_GET

            def log_message(self, *_):
                pass

        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self_signed(folder / f"{name}.pem", name))
        self._server = _Server(("127.0.0.1", 0), Handler)
        plain = self._server.socket
        self._server.socket = tls.wrap_socket(
            plain, server_side=True, do_handshake_on_connect=False
        )
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def page(self, path, content, kind="text/html; charset=utf-8", status=200, **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        data = content.encode() if isinstance(content, str) else content
        self._pages[path] = status, {"Content-Type": kind, **named}, data
        return self.url + path

    def got(self, text):
        return [hit for hit in self.hits if text in "\n".join(hit)]

    def changes(self, path):
        return [hit for hit in self.hits if hit.method != "GET" and hit.path.startswith(path)]

    def close(self):
        self._server.shutdown()
        self._server.server_close()
