"""Everything that differs between coding agents."""

from collections.abc import Mapping
from dataclasses import dataclass, field

# The agent gives up on a hook after this long, and most then run the command. shellguard's own
# deadlines, such as the wait for `shellguard approve`, lie inside it.
HOOK_SECONDS = 180
COMMAND = "<command>"  # stands for the hook's command in an entry


@dataclass(frozen=True)
class EventFormat:
    """Where an event keeps each thing, as dotted paths into its JSON."""

    command: str
    tool: str = ""
    shell_tools: tuple[str, ...] = ()
    other_tools_count: bool = False  # any tool that has a command: other agents load this one's hooks
    cwd: str = "cwd"
    folder: str = ""  # the call's own folder, which may be relative to `cwd`
    fallback_cwd: str = ""
    cwd_is_certain: bool = True
    prompts: bool = False  # an "ask" reliably reaches a person...
    # ...unless one of these keys is there, with one of these values or, if none are listed, any.
    no_prompt_if: Mapping[str, tuple[object, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class ReplyFormat:
    decision: str
    reasons: tuple[str, ...]
    envelope: str = ""  # the event that a `hookSpecificOutput` around the reply names
    no_opinion: str = ""
    approves: bool = False  # "allow" skips the agent's own permission prompt
    notice: str = ""  # a key whose text is shown to the person


@dataclass(frozen=True)
class JsonHook:
    """An entry in the list at `hooks.EVENT` of a JSON file."""

    event: str
    entry: Mapping[str, object]
    matcher: str = ""  # given: the entry sits in a group that has this matcher
    header: Mapping[str, object] = field(default_factory=dict)  # top-level keys that the file needs
    off_switch: tuple[str, bool] | None = None  # a dotted key in the file, and its value that stops all hooks


@dataclass(frozen=True)
class Plugin:
    """A JavaScript file of our own, made from one in plugins/."""

    source: str


@dataclass(frozen=True)
class Agent:
    programs: tuple[str, ...]
    # The agent's folder is the first of these whose variable is set.
    folders: tuple[str, ...]
    user_file: str  # in that folder
    project_file: str
    hook: JsonHook | Plugin
    event: EventFormat
    reply: ReplyFormat
    after_install: str = ""


_PERMISSION = ("permissionDecision", ("permissionDecisionReason",))
_COMMAND_ENTRY = {"type": "command", "command": COMMAND, "timeout": HOOK_SECONDS}
_PLUGIN_REPLY = ReplyFormat("decision", ("reason",), no_opinion="{}")

AGENTS = {
    "claude-code": Agent(
        programs=("claude",),
        folders=("$CLAUDE_CONFIG_DIR", "$HOME/.claude"),
        user_file="settings.json",
        project_file=".claude/settings.json",
        hook=JsonHook(
            "PreToolUse", _COMMAND_ENTRY, matcher="Bash|Monitor", off_switch=("disableAllHooks", True)
        ),
        event=EventFormat(
            "tool_input.command",
            tool="tool_name",
            shell_tools=("Bash", "Shell"),
            other_tools_count=True,
            fallback_cwd="workspace_roots.0",
            prompts=True,
            no_prompt_if={"permission_mode": ("bypassPermissions", "dontAsk"), "cursor_version": ()},
        ),
        reply=ReplyFormat(*_PERMISSION, envelope="PreToolUse", approves=True, notice="systemMessage"),
    ),
    "codex": Agent(
        programs=("codex",),
        folders=("$CODEX_HOME", "$HOME/.codex"),
        user_file="hooks.json",
        project_file=".codex/hooks.json",
        hook=JsonHook("PreToolUse", _COMMAND_ENTRY, matcher="^Bash$"),
        # The event has the conversation's folder, not the call's own.
        event=EventFormat("tool_input.command", "tool_name", ("Bash",), cwd_is_certain=False),
        reply=ReplyFormat(*_PERMISSION, envelope="PreToolUse", notice="systemMessage"),
        after_install="Codex skips a new or changed hook until you trust it: start Codex and open /hooks.",
    ),
    "gemini": Agent(
        programs=("gemini",),
        folders=("$GEMINI_CLI_HOME/.gemini", "$HOME/.gemini"),
        user_file="settings.json",
        project_file=".gemini/settings.json",
        hook=JsonHook(
            "BeforeTool",
            {"name": "shellguard", **_COMMAND_ENTRY, "timeout": HOOK_SECONDS * 1000},
            matcher="^run_shell_command$",
            off_switch=("hooksConfig.enabled", False),
        ),
        event=EventFormat(
            "tool_input.command", "tool_name", ("run_shell_command",), folder="tool_input.dir_path"
        ),
        reply=ReplyFormat("decision", ("reason",), no_opinion="{}", notice="systemMessage"),
        after_install="Gemini CLI runs no hooks in a folder that you have not trusted.",
    ),
    "cursor": Agent(
        programs=("cursor", "cursor-agent"),
        folders=("$HOME/.cursor",),
        user_file="hooks.json",
        project_file=".cursor/hooks.json",
        hook=JsonHook(
            "beforeShellExecution",
            {"command": COMMAND, "timeout": HOOK_SECONDS, "failClosed": True},
            header={"version": 1},
        ),
        event=EventFormat("command", fallback_cwd="workspace_roots.0"),
        # Cursor documents no neutral answer, and with failClosed it takes silence for a failure.
        reply=ReplyFormat(
            "permission", ("user_message", "agent_message"), no_opinion='{"permission": "allow"}'
        ),
    ),
    "copilot": Agent(
        programs=("copilot",),
        folders=("$COPILOT_HOME", "$HOME/.copilot"),
        user_file="hooks/shellguard.json",
        project_file=".github/hooks/shellguard.json",
        hook=JsonHook(
            "preToolUse",
            {"type": "command", "matcher": "bash", "bash": COMMAND, "timeoutSec": HOOK_SECONDS},
            header={"version": 1},
        ),
        event=EventFormat("toolArgs.command", "toolName", ("bash",), prompts=True),
        reply=ReplyFormat(*_PERMISSION, approves=True),
        after_install="Copilot CLI loads a project's hooks only in a folder that you have trusted.",
    ),
    "opencode": Agent(
        programs=("opencode",),
        folders=("$XDG_CONFIG_HOME/opencode", "$HOME/.config/opencode"),
        user_file="plugins/shellguard.js",
        project_file=".opencode/plugins/shellguard.js",
        hook=Plugin("opencode.js"),
        event=EventFormat("command", folder="folder"),
        reply=_PLUGIN_REPLY,
    ),
    "omp": Agent(
        programs=("omp",),
        folders=("$PI_CODING_AGENT_DIR", "$HOME/.omp/agent"),
        user_file="hooks/pre/shellguard.js",
        project_file=".omp/hooks/pre/shellguard.js",
        hook=Plugin("omp.js"),
        event=EventFormat("command", folder="folder", prompts=True, no_prompt_if={"prompts": (False,)}),
        reply=_PLUGIN_REPLY,
    ),
}
