"""How the configured mode and SHELLGUARD_MODE combine."""

from collections.abc import Mapping

from shellguard.request import Mode

_LOOSEST_FIRST = list(Mode)
_SPELLINGS = {mode.value: mode for mode in Mode} | {
    "1": Mode.STRICT,
    "0": Mode.OFF,
    "false": Mode.OFF,
    "no": Mode.OFF,
}


def stricter(first: Mode, second: Mode) -> Mode:
    return max(first, second, key=_LOOSEST_FIRST.index)


def effective_mode(
    configured: Mode, environment: Mapping[str, str], lowest: Mode = Mode.OFF
) -> tuple[Mode, str | None]:
    """The mode in force, and a notice if the variable could not be followed. `lowest` is the system's."""
    value = environment.get("SHELLGUARD_MODE", "").strip()
    if not value:
        return configured, None
    requested = _SPELLINGS.get(value.lower())
    if requested is None:
        notice = f"SHELLGUARD_MODE={value!r} is not one of {', '.join(Mode)}, so it counts as strict."
        return stricter(configured, Mode.STRICT), notice
    if configured in (Mode.STRICT, Mode.GUARDED):
        lowest = configured
    if stricter(lowest, requested) is requested:
        return requested, None
    return configured, f"SHELLGUARD_MODE={value} cannot lower the configured mode, {configured}."
