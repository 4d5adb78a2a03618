"""Sets a process up to import a library, and to follow it into its compiled parts."""

from pathlib import Path

from lark_verify.capture.request import Request
from lark_verify.cuda import cache
from lark_verify.devices import Device
from lark_verify.library import finder, jit, ops, tvm


def install_library(request: Request, device: Device) -> None:
    own = [request.library_root] if request.library_root else []
    roots = [*own, *request.library_build.required_roots]
    toolkit = jit.Toolkit(device, cache.root() / "jit-home")
    if own:
        finder.install(roots, request.task.parent, device)
        ops.install(own[0], request.library_build, device)
    for root in roots:
        toolkit.offer_to(root)
    releases = Path(cache.root().parent, "libraries")
    tvm.install(roots, releases, toolkit)
