"""Debian's DokuWiki, closed to strangers, with its data in a folder of the test's own."""

import hashlib
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from hearth_sidecar.ops.demo.loopback import wait_for

_PROGRAM = Path("/usr/share/dokuwiki")
_DATA = "attic cache index locks log media media_attic media_meta meta pages tmp"
_SETTINGS = """<?php
$conf['title'] = 'Family wiki';
$conf['savedir'] = '{data}';
$conf['useacl'] = 1;
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
$conf['license'] = '';
"""


class DokuWiki:
    def __init__(self, root):
        self.conf, self.data = root / "conf", root / "data"
        for folder in (self.conf, *(self.data / name for name in _DATA.split())):
            folder.mkdir(parents=True)
        (self.conf / "local.php").write_text(_SETTINGS.format(data=self.data))
        self.add_lines("acl.auth.php", "* @ALL 0", "* @user 1", "user:%USER% %USER% 8")
        self.add_lines("acl.auth.php", "user:* @user 0", "wiki:* @ALL 1")
        self.add_lines("users.auth.php")
        self.add_lines("plugins.local.php", "<?php $plugins['testing'] = 0;")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def add_lines(self, name, *lines):
        with (self.conf / name).open("a") as file:
            file.writelines(f"{line}\n" for line in lines)

    def add_user(self, name, password, own_page):
        hashed = hashlib.md5(password.encode()).hexdigest()
        self.add_lines("users.auth.php", f"{name}:{hashed}:{name.title()}:{name}@home.example:user")
        self.write(f"user/{name}", own_page)

    def write(self, page, text):
        file = self.data / "pages" / f"{page}.txt"
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)

    def read(self, page):
        return (self.data / "pages" / f"{page}.txt").read_text()

    def edits_by(self, name, page):
        log = self.data / "meta" / f"{page}.changes"
        return log.read_text().count(f"\t{name}\t") if log.exists() else 0

    def is_up(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True


@contextmanager
def dokuwiki(root):
    if not (shutil.which("php") and _PROGRAM.exists()):
        pytest.skip("No real site to sign in to: apt-get install dokuwiki php-cli")
    wiki = DokuWiki(root)
    (root / "first.php").write_text(f"<?php define('DOKU_CONF', '{wiki.conf}/');")
    options = ["-d", f"auto_prepend_file={root}/first.php", "-d", f"session.save_path={root}"]
    command = ["php", *options, "-S", f"127.0.0.1:{wiki.port}", "-t", _PROGRAM]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env={"PATH": os.environ["PATH"]}, **quiet) as server:
        try:
            wait_for(wiki.is_up, "DokuWiki")
            yield wiki
        finally:
            server.terminate()
