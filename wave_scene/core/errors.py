"""The errors that users see."""

import difflib
from collections.abc import Iterable


class WaveSceneError(Exception):
    """A problem that the user can put right. The message names the cause and the remedy."""


class WouldLoseWorkError(WaveSceneError):
    """A change that cannot be made without losing something of the user's. Nothing has changed yet."""


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> WaveSceneError:
    """The error for a mistyped name, with the nearest valid one."""
    spellings = {choice.lower(): choice for choice in valid}
    nearest = difflib.get_close_matches(str(name).lower()[:80], spellings, n=1, cutoff=0.0)
    advice = f" Did you mean '{spellings[nearest[0]]}'?" if nearest else ""
    return WaveSceneError(f"Unknown {kind} '{str(name)[:80]}'.{advice}")
