"""A Docker engine of the tests' own, with an image made of this machine's programs."""

import io
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from hearth_sidecar.features.spaces import engine, settings
from hearth_sidecar.ops.demo.loopback import wait_for

IMAGE = "hearth-test-space"
TIGHT_LIMITS = {"memory_mb": 100, "processes": 64, "workspace_mb": 20, "cpus": 0.5}
RUNAWAYS = {
    # Each would end by itself: 2^9 processes, 400 MB, 50 MB and 120 MB.
    "f() { if (($1)); then f $(($1-1)) & f $(($1-1)) & wait; else sleep 9; fi; }; f 8": (
        "too many processes"
    ),
    "python3 -c 'hog = b\"x\" * 400_000_000'": "over 100 MB of memory",
    "yes | head -c 50000000; sleep 9": "printed over 10.0 MB",
    "for n in $(seq 120); do head -c 1000000 /dev/zero >big$n; sleep 0.01; done": "is full",
}

_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
_PROGRAMS = """bash sh cat chmod dd env find grep head id ln ls mkdir mkfifo mktemp mv rm seq setsid
    sleep tail touch true wc yes python3"""
_CONTAINERD = """containerd --config={0}/containerd.toml --address={0}/containerd.sock
    --root={0}/containerd --state={0}/state"""
_DOCKERD = """unshare --net dockerd --host=unix://{0}/docker.sock --containerd={0}/containerd.sock
    --config-file={0}/daemon.json --data-root={0}/data --exec-root={0}/exec --pidfile={0}/pid
    --iptables=false --bridge=none --ip-forward=false --ip-masq=false"""
_NOT_NEEDED = re.compile(r"/(?:config-|test/|lib2to3|pydoc_data|unittest|distutils)")


class Engine:
    def __init__(self, address):
        self.address = address
        self.api = engine.connect(address)

    def add_image(self, name, archive):
        self.api.import_image_from_data(archive, name, changes=[f"ENV PATH={_PATH}"])

    def switch_on(self, home, **limits):
        settings.save(home, settings.SpaceSettings(engine=self.address, image=IMAGE, **limits))

    def containers(self, space_id):
        return self.api.containers(all=True, filters={"label": f"hearth.space={space_id}"})

    def commands(self, space_id):
        """What runs in a space, as Docker sees it."""
        try:
            tops = [self.api.top(found["Id"]) for found in self.containers(space_id)]
        except engine.FAILURES:  # it is on its way out
            return self.commands(space_id)
        return [process[-1] for top in tops for process in top["Processes"]]


@contextmanager
def private_engine():
    needed = ("dockerd", "containerd", "unshare", "python3")
    if missing := [name for name in needed if not shutil.which(name, path=_PATH)]:
        pytest.skip(f"No Docker engine can run without {missing[0]}: apt-get install docker.io")
    if os.geteuid():
        pytest.skip("No Docker engine can run: starting one of the tests' own takes root")
    with ExitStack() as stack:
        root = Path(tempfile.mkdtemp(prefix="hearth-docker-"))  # short, for the sockets
        stack.callback(shutil.rmtree, root, ignore_errors=True)
        (root / "daemon.json").write_text("{}")
        (root / "containerd.toml").write_text(
            'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri", '
            '"io.containerd.internal.v1.opt"]\n'
        )
        # With its own containerd and its own network, it cannot disturb an engine in real use.
        _start(stack, root, "containerd.sock", _CONTAINERD)
        _start(stack, root, "docker.sock", _DOCKERD)
        started = Engine(f"unix://{root}/docker.sock")
        stack.callback(_unmount, root)
        stack.callback(started.api.close)
        started.add_image(IMAGE, image_of(files_of_python()))
        yield started


def _start(stack, root, socket, template):
    command, log = [word.format(root) for word in template.split()], root / "log"
    with log.open("ab") as file:
        process = subprocess.Popen(command, env={"PATH": _PATH}, stdout=file, stderr=file)
    stack.callback(process.wait, 60)
    stack.callback(process.terminate)
    wait_for(lambda: (root / socket).exists() or process.poll() is not None, socket, 60)
    if process.poll() is not None:
        pytest.skip(f"No Docker engine can run here: {log.read_text()[-300:]}")


def _unmount(root):
    """The engine leaves its default network's file mounted."""
    for mounted in root.glob("exec/netns/*"):
        subprocess.run(["umount", mounted], capture_output=True)


def files_of_python():
    programs = [Path(shutil.which(name, path=_PATH)) for name in _PROGRAMS.split()]
    ask = [programs[-1], "-I", "-c", "import os; print(os.path.dirname(os.__file__))"]
    library = Path(subprocess.check_output(ask, text=True).strip())
    modules = [f for f in library.rglob("*") if f.is_file() and not _NOT_NEEDED.search(str(f))]
    return [*programs, *modules]


def image_of(files, scripts=None):
    """An archive of these files of the machine, with the libraries that they need."""
    linked = [file for file in files if ".so" in file.suffixes or os.access(file, os.X_OK)]
    listing = subprocess.run(["ldd", *linked], capture_output=True, text=True).stdout
    libraries = set(re.findall(r"(/\S+) \(0x", listing))
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w", dereference=True) as archive:
        for file in dict.fromkeys((*map(str, files), *libraries)):
            archive.add(file)
        archive.add(shutil.which("sh", path=_PATH), "bin/sh")
        for name, text in (scripts or {}).items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))
    return data.getvalue()
