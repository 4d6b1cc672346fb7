"""Declares a setting once. Properties, operator arguments, panels, presets and the reference derive from it.

A part's settings are a frozen dataclass whose fields are made by `setting`.
"""

import dataclasses
import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar, cast

from .errors import WaveSceneError, unknown_name

Unit = Literal["", "m", "m/s", "m/s²", "s", "rad", "kg", "kg/m³", "W", "h", "factor", "color", "direction"]
Settings = TypeVar("Settings")

# Stamped on each part, so that a later release can tell what a .blend needs migrated.
BLEND_FORMAT = 4
# Float32 properties round a limit such as π, and a value read back from one must still be valid.
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Setting:
    """The type of `default` is the setting's type: bool, int, float, a tuple of floats, or text.

    Text is one of `choices` (value → tooltip), or the name of the datablock that it `refers` to.
    `rebuilds` marks a change of topology, which cannot be keyframed; nor can a `static` setting.
    `when` or `also_when` (setting → values) says when the row is shown, and `panel` names a closed sub-panel.
    `kind_defaults` replace `default` for some values of the setting `kind`. `is_late` marks a setting that
    came after format 2, and that bakes therefore count only once it is changed.
    """

    default: Any
    tooltip: str
    label: str = ""
    unit: Unit = ""
    min: float = -1e6
    max: float = 1e6
    soft_min: float | None = None
    soft_max: float | None = None
    choices: Mapping[str, str] = field(default_factory=dict)
    refers: Literal["", "object", "image"] = ""
    rebuilds: bool = False
    static: bool = False
    when: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    also_when: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    panel: str = ""
    kind_defaults: Mapping[str, Any] = field(default_factory=dict)
    is_late: bool = False

    @property
    def keyframable(self) -> bool:
        return not (self.rebuilds or self.static or self.refers)

    def shown(self, values: Any) -> bool:
        cases = [self.when, self.also_when] if self.also_when else [self.when]
        return any(all(getattr(values, name) in allowed for name, allowed in case.items()) for case in cases)

    def checked(self, name: str, value: Any) -> Any:
        """`value` as this setting's type, or an error that says what it must be."""
        if isinstance(self.default, bool):
            if not isinstance(value, bool):
                raise WaveSceneError(f"'{name}' must be true or false, not {value!r:.60}.")
            return value
        if isinstance(self.default, str):
            if not isinstance(value, str):
                raise WaveSceneError(f"'{name}' must be text, not {value!r:.60}.")
            if self.choices and value.upper() not in self.choices:
                raise unknown_name(name, value, self.choices)
            return value.upper() if self.choices else value
        if isinstance(self.default, tuple):
            if not isinstance(value, list | tuple) or len(value) != len(self.default):
                raise WaveSceneError(f"'{name}' must be a list of {len(self.default)} numbers.")
            return tuple(float(self._number(name, item)) for item in value)
        number = self._number(name, value)
        if isinstance(self.default, int) and number != int(number):
            raise WaveSceneError(f"'{name}' must be a whole number, not {value}.")
        return type(self.default)(number)

    def _number(self, name: str, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise WaveSceneError(f"'{name}' must be a number, not {value!r:.60}.")
        if not self.min - abs(self.min) * _ROUNDING <= value <= self.max + abs(self.max) * _ROUNDING:
            raise WaveSceneError(f"'{name}' must be from {self.min:g} to {self.max:g}, not {value!r:.60}.")
        return min(max(value, self.min), self.max)


def setting(default: Any, tooltip: str, **options: Any) -> Any:
    """A dataclass field that carries its `Setting`."""
    if options.get("unit") in ("factor", "color"):
        options = {"min": 0.0, "max": 1.0} | options
    if options.get("unit") == "rad":
        options = {"min": -4 * math.pi, "max": 4 * math.pi} | options
    return field(default=default, metadata={"setting": Setting(default, tooltip, **options)})


def seed_setting(tooltip: str, **options: Any) -> Any:
    # A keyframe holds whole numbers exactly only up to the slider's end.
    return setting(0, tooltip, **({"min": 0, "max": 2**31 - 1, "soft_max": 2**23} | options))


@functools.cache
def declarations(settings_type: type) -> dict[str, Setting]:
    """Each setting of a dataclass by name, with its label filled in."""
    found = {item.name: item.metadata["setting"] for item in dataclasses.fields(settings_type)}
    return {
        name: dataclasses.replace(declared, label=declared.label or name.replace("_", " ").title())
        for name, declared in found.items()
    }


def parse(settings_type: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Settings from untrusted values; those left out keep their defaults."""
    declared = declarations(cast(type, settings_type))
    for name in values:
        if name not in declared:
            raise unknown_name("setting", name, declared)
    checked = {name: declared[name].checked(name, value) for name, value in values.items()}
    return settings_type(**defaults_of_kind(settings_type, checked.get("kind", "")) | checked)


def defaults_of_kind(settings_type: type, kind: str) -> dict[str, Any]:
    """Of the settings whose default depends on the kind."""
    declared = declarations(settings_type)
    return {
        name: item.kind_defaults.get(kind, item.default)
        for name, item in declared.items()
        if item.kind_defaults
    }


def following_kind(settings: Any, earlier_kind: str) -> dict[str, Any]:
    """New values for the settings that still have the defaults of the kind that `settings` had before."""
    before, after = (defaults_of_kind(type(settings), kind) for kind in (earlier_kind, settings.kind))
    return {name: after[name] for name in before if before[name] == getattr(settings, name) != after[name]}
