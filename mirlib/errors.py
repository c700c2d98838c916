"""Errors that users can cause or mend. The command prints their message and no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class MirlibError(Exception):
    """A problem whose message says what to do."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of the traceback.
        return [f"{type(self).__name__}: {self}"]


class InputError(MirlibError, ValueError):
    """A file, parameter or cohort that cannot be used as it is."""


class DownloadError(MirlibError):
    """A public file that could not be had intact."""


def listed(items: Iterable[object], most: int = 8) -> str:
    """The first few items, for a message."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def unknown_name(what: str, name: object, known: Iterable[object]) -> InputError:
    """An error for a name that is not among `known`, with the nearest one that is."""
    choices = {str(choice).casefold(): str(choice) for choice in known}
    nearest = get_close_matches(str(name).casefold(), choices, n=1, cutoff=0.5)
    hint = f" Did you mean '{choices[nearest[0]]}'?" if nearest else ""
    return InputError(f"Unknown {what} '{name}'.{hint} Choose from: {listed(choices.values(), 40)}.")
