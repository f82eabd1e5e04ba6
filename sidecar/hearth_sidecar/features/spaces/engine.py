"""The Docker engine: reaching it, and building the image."""

import io
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from docker import APIClient
from docker.errors import DockerException, NotFound
from docker.transport import UnixHTTPAdapter
from docker.types import LogConfig

from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.home import Home

DEFAULT_IMAGE = "hearth-space"
DEFAULT_DOCKERFILE = Path(__file__).with_name("Dockerfile")
LABEL = "hearth.home"
FAILURES = (DockerException, OSError)  # those of `requests` are OSErrors

_SECONDS = 30
_UPGRADE = (
    "Host: docker\r\nConnection: Upgrade\r\nUpgrade: tcp\r\nContent-Type: application/json\r\n"
)
_LIMITS = {"MemoryLimit": "memory", "CpuCfsQuota": "CPU", "PidsLimit": "processes"}


class _OnePool(UnixHTTPAdapter):
    """One connection pool. The SDK keeps one for each URL, and so for every command."""

    def get_connection(self, url: Any, proxies: Any = None) -> Any:
        return super().get_connection("http+docker://localhost", proxies)


def usual_address() -> str:
    return os.environ.get("DOCKER_HOST") or "unix:///var/run/docker.sock"


def connect(address: str) -> APIClient:
    with _explained(address):
        api = APIClient(base_url=address, timeout=_SECONDS)
        api.mount("http+docker://", _OnePool(f"http+{address}", _SECONDS, max_pool_size=32))
        api.trust_env = False
        return api


def open_stream(address: str, path: str, body: str = "") -> socket.socket:
    """A two-way stream. The SDK's own loses output that arrives with the response's headers."""
    stream, head = socket.socket(socket.AF_UNIX), b""
    try:
        stream.settimeout(_SECONDS)
        stream.connect(address.removeprefix("unix://"))
        request = f"POST {path} HTTP/1.1\r\n{_UPGRADE}Content-Length: {len(body)}\r\n\r\n{body}"
        stream.sendall(request.encode())
        while not head.endswith(b"\r\n\r\n") and (byte := stream.recv(1)):
            head += byte
        if head.split()[1:2] != [b"101"]:
            raise DockerException(head.partition(b"\r")[0].decode(errors="replace"))
    except FAILURES:
        stream.close()
        raise
    stream.settimeout(None)
    return stream


def confinement(memory_bytes: int) -> dict[str, Any]:
    """The host settings that every container of Hearth's has."""
    return {
        "auto_remove": True,
        "init": True,
        "network_mode": "none",
        "read_only": True,
        "cap_drop": ["ALL"],
        "security_opt": ["no-new-privileges"],
        "mem_limit": memory_bytes,
        "memswap_limit": memory_bytes,
        "log_config": LogConfig(type="none"),
    }


def check(api: APIClient, address: str, image: str) -> None:
    with _explained(address):
        info = api.info()
        if lacking := [what for key, what in _LIMITS.items() if not info.get(key)]:
            raise OperatorError(f"Docker cannot limit {' or '.join(lacking)} on this machine.")
        try:
            api.inspect_image(image)  # type: ignore[no-untyped-call]
        except NotFound:
            raise OperatorError(f"Docker has no image called {image}.") from None


def build(
    api: APIClient, address: str, dockerfile: str, image: str = DEFAULT_IMAGE
) -> Iterator[str]:
    """The builder's output, as it comes."""
    source = io.BytesIO(dockerfile.encode())
    with _explained(address):
        for event in api.build(fileobj=source, tag=image, forcerm=True, decode=True):
            if "error" in event:
                raise OperatorError(f"The image was not built: {event['error'].strip()}")
            if "stream" in event:
                yield event["stream"]
            elif "status" in event and not event.get("progress"):
                yield f"{event.get('id', '')} {event['status']}".strip() + "\n"


def labels_of_running(address: str, label: str) -> set[str]:
    with _explained(address), connect(address) as api:
        return {found["Labels"][label] for found in api.containers(filters={"label": label})}


def remove_leftovers(api: APIClient, home: Home) -> None:
    with suppress(*FAILURES):
        for found in api.containers(all=True, filters={"label": f"{LABEL}={home.path}"}):
            with suppress(*FAILURES):
                api.remove_container(found["Id"], force=True, v=True)


@contextmanager
def _explained(address: str) -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        if "Permission denied" in str(error):
            raise OperatorError(f"This user may not open {address}.") from None
        said = getattr(error, "explanation", None)
        raise OperatorError(
            f"Docker says: {said}" if said else f"Docker does not answer at {address}."
        ) from None
