"""The errors that reach a user as one message and an exit status."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

_MOST_LISTED = 40
_MOST_NEAR = 6


class DseError(Exception):
    """The work failed. The message names the cause and the remedy."""

    exit_status = 1

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of a traceback."""
        return [f"error: {self}"]


class InputError(DseError):
    """The user's command line, files or machine set-up cannot be used as they are."""

    exit_status = 2


class MachineFault(DseError):
    """A fault of the machine (licence, disk, a killed tool): never cached, never the variant's."""

    def __init__(self, message: str, retryable: bool = False) -> None:
        super().__init__(message)
        self.retryable = retryable

    def __reduce__(self) -> tuple[type[MachineFault], tuple[str, bool]]:
        return type(self), (str(self), self.retryable)


def unknown_choice(kind: str, given: object, choices: Iterable[object], where: str = "") -> InputError:
    """The error for a name that is not among `choices`; `where` is a `file:line`, if there is one."""
    names = [str(choice) for choice in choices]
    by_lower = {name.lower(): name for name in names}
    nearest = difflib.get_close_matches(str(given).lower(), by_lower, n=_MOST_NEAR, cutoff=0.0)
    begun = [name for name in by_lower if name.startswith(f"{given}_".lower())]
    nearest = list(dict.fromkeys([*begun, *nearest]))  # Else `bram` would be nearer to uram than to bram_18k.
    if str(given).isdecimal() and all(name.isdecimal() for name in names):
        nearest = sorted(names, key=lambda name: abs(int(name) - int(str(given)[:99])))
    message = f"{where}: " if where else ""
    message += f"unknown {kind} '{given}'."
    if nearest:
        best, *others = (by_lower[name] for name in nearest[:_MOST_NEAR])
        listed = f"Choose from: {', '.join(names)}"
        if len(names) > _MOST_LISTED:
            listed = f"Next, of {len(names)} in all, come: {', '.join(others)}"
        message += f" The nearest is '{best}'. {listed}."
    return InputError(message)
