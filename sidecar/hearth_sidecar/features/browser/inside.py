"""The first process of a browser's container. It ends with Chromium, or with its own input."""

import os
import runpy
import socket
import subprocess
import sys
import time
from pathlib import Path
from threading import Thread

DOOR = Path(__file__).parent
PROXY_PORT, DEVTOOLS_PORT = 3128, 9222
# Chromium sends WebSockets to the `socks` proxy, and nothing listens there. Inside a tunnel of the
# real proxy they could not be told from a page's reads.
PROXIES = f"http=127.0.0.1:{PROXY_PORT};https=127.0.0.1:{PROXY_PORT};socks=127.0.0.1:9"
CHROMIUM = f"""chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage --no-first-run
    --user-data-dir=/tmp/profile --remote-debugging-port={DEVTOOLS_PORT}
    --proxy-server={PROXIES} --proxy-bypass-list=<-loopback> --disable-quic
    --disable-field-trial-config --disable-background-timer-throttling
    --disable-background-networking --disable-component-update --disable-sync --disable-breakpad
    --disable-back-forward-cache --disable-renderer-backgrounding --password-store=basic
    --disable-backgrounding-occluded-windows --disable-features=Prerender2,Reporting about:blank"""


def devtools() -> socket.socket:
    while True:
        try:
            connection = socket.create_connection(("127.0.0.1", DEVTOOLS_PORT))
        except OSError:
            time.sleep(0.02)
        else:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return connection


def main() -> None:
    relay = runpy.run_path(str(DOOR / "relay.py"))
    listener = socket.create_server(("127.0.0.1", PROXY_PORT))
    Thread(target=relay["serve"], args=(listener, str(DOOR / "proxy.sock"))).start()
    nowhere = subprocess.DEVNULL
    command = [*CHROMIUM.split(), f"--accept-lang={os.environ['LANGUAGE']}"]
    chromium = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
    for until in (chromium.wait, sys.stdin.read):
        Thread(target=lambda wait: (wait(), os._exit(0)), args=(until,)).start()
    # The container calls the sidecar, which therefore opens no socket that a page could replace.
    while True:
        inner, outer = devtools(), socket.socket(socket.AF_UNIX)
        outer.connect(str(DOOR / "devtools.sock"))
        outer.recv(1, socket.MSG_PEEK)
        for pair in ((outer, inner), (inner, outer)):
            Thread(target=relay["copy"], args=pair).start()


if __name__ == "__main__":
    try:
        main()
    finally:
        os._exit(1)
