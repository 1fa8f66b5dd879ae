"""What each kind of effect changes in the overlay."""

from collections.abc import Iterable

from msgspec.structs import replace

from shellguard import marks
from shellguard.analysis.calls import Call, Effect
from shellguard.analysis.context.values import taints
from shellguard.analysis.files.transfers import Transfer
from shellguard.programs.schema import Action
from shellguard.workspace import paths
from shellguard.workspace.overlay import Cause, Kind, Overlay, View

_SYMBOLIC = ("--symbolic", "--symbolic-link")


def change_path(overlay: Overlay, view: View, action: Action, path: str, output: str, cause: Cause) -> None:
    if action in (Action.DELETE, Action.DELETE_TREE, Action.EMPTY):
        base, rest = paths.split_at_marks(path)
        if rest and not marks.has_opaque(path):
            overlay.add(Kind.REMOVAL, base, "", replace(cause, is_exact=False))
        elif not rest and (action is Action.DELETE_TREE or not view.is_real_folder(path)):
            overlay.add(Kind.REMOVAL, path, "", cause)
    match action:
        case Action.WRITE:
            overlay.add(Kind.TEXT, path, output, cause)
        case Action.EMPTY:
            overlay.add(Kind.TEXT, path, output if output.isspace() else "", cause)
        case Action.CREATE if taints([output]):  # as by wget
            overlay.add(Kind.TEXT, path, output, cause)
        case Action.CREATE | Action.APPEND:
            overlay.add(Kind.ADDITION, path, output if action is Action.APPEND else "", cause)
        case Action.EDIT if view.was_touched(path):
            overlay.add(Kind.ADDITION, path, "", replace(cause, is_exact=False))
        case Action.MAKE_FOLDER:
            for folder in paths.lineage(path):
                if view.is_real_folder(folder) and not view.may_have_left(folder):
                    break
                overlay.add(Kind.FOLDER, folder, "", cause)


def change_by_transfers(
    overlay: Overlay, view: View, call: Call, effect: Effect, transfers: Iterable[Transfer], cause: Cause
) -> None:
    options = call.invocation.options
    is_symbolic = not options.keys().isdisjoint(_SYMBOLIC)
    for transfer in transfers:
        source, landing = transfer.source, transfer.landing
        if source == landing and not is_symbolic:
            continue
        own = replace(cause, can_work=transfer.can_work, is_exact=transfer.is_exact)
        replaces = transfer.replaces and not (view.is_real_folder(source) or view.is_real_folder(landing))
        if not is_symbolic:
            overlay.transfer(view, source, landing, own, replaces, moves=effect.action is Action.MOVE)
            if call.invocation.program == "ln" or "--link" in options:  # a write to a hard link reaches both
                overlay.add(Kind.LINK, landing, source, replace(own, is_exact=False))
        elif not view.is_real_folder(landing):
            is_free = transfer.replaces or not view.exists(landing)
            own = replace(own, is_exact=is_free and not marks.has_wildcard(effect.source or ""))
            if transfer.replaces:
                overlay.add(Kind.REMOVAL, landing, "", own)
            overlay.add(Kind.LINK, landing, _link_text(call, effect, source), own)


def _link_text(call: Call, effect: Effect, source: str) -> str:
    """A relative one is read from the link's own folder, and not from the command's."""
    written, invocation = effect.source or "", call.invocation
    if marks.has_wildcard(written) or "--relative" in invocation.options:
        return source
    return written if written in invocation.operands else written.removeprefix(call.cwd.rstrip("/") + "/")
