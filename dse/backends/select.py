"""From a backend's name to the backend. Each is imported only when it is chosen."""

from __future__ import annotations

from dse.backends.contract import Backend, Stage
from dse.backends.vitis import discovery
from dse.backends.vitis.settings import VitisSettings
from dse.errors import InputError
from dse.kernel import Kernel

AUTO = "auto"


def make_backend(name: str, settings: VitisSettings) -> Backend:
    """`builtin` or `vitis`, whether or not its tools are installed."""
    if name == "vitis":
        from dse.backends.vitis.backend import VitisBackend

        return VitisBackend(settings)
    from dse.backends.builtin.backend import BuiltinBackend

    return BuiltinBackend(vivado=settings)


def resolved_name(name: str, settings: VitisSettings) -> str:
    """`auto` is Vitis HLS where it is found."""
    if name == AUTO:
        return "vitis" if discovery.find_vitis(settings) else "builtin"
    return name


def select_backend(name: str, settings: VitisSettings) -> Backend:
    """A backend that can run here."""
    backend = make_backend(resolved_name(name, settings), settings)
    # A missing tool is reported now, before anything is written.
    backend.version()
    return backend


def check_stage(backend: Backend, stage: Stage, settings: VitisSettings) -> str | None:
    """Refuses a stage whose tool is missing, and gives Vivado's release where the stage needs it."""
    if stage == "route" or (stage == "netlist" and backend.name == "vitis"):
        return discovery.require_vivado(settings, stage).version
    return None


def takes_vitis_only(backend: Backend) -> bool:
    return backend.name != "builtin"


def check_buildable(backend: Backend, kernel: Kernel) -> None:
    if kernel.vitis_only and not takes_vitis_only(backend):
        raise InputError(
            f"the builtin backend cannot build this: {'; '.join(kernel.vitis_only)}. Use --backend vitis."
        )
