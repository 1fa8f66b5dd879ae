"""Everything that differs between coding agents."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

# The agent gives up on a hook after this long, and most then run the command. shellguard's own
# deadlines, such as the wait for `shellguard approve`, lie inside it.
HOOK_SECONDS = 180
COMMAND = "<command>"  # stands for the hook's command in an entry


class Phase(StrEnum):
    """When an event is sent. The plugins use these names for their events."""

    BEFORE = "before"
    AFTER = "after"
    PROMPT = "prompt"
    START = "start"


@dataclass(frozen=True)
class Tools:
    """The agent's own names for its tools. tools.py reads their arguments."""

    changing: str  # joined by |, the shell tool first
    reading: str
    outside: str  # a regular expression for those that bring in text from the web or an MCP server

    @property
    def before(self) -> str:
        return "|".join(filter(None, (self.changing, self.reading)))

    @property
    def after(self) -> str:
        return f"^({self.changing}|{self.outside})$"


@dataclass(frozen=True)
class EventFormat:
    """The keys at which an event keeps each thing."""

    tool: str = "tool_name"
    arguments: str = "tool_input"
    result: str = "tool_response"
    session: str = "session_id"
    prompts: bool = False  # an "ask" reliably reaches a person...
    # ...unless one of these keys is there with one of these values...
    no_prompt_if: Mapping[str, tuple[object, ...]] = field(default_factory=dict)
    needs_terminal: bool = False  # ...or it runs without a screen, which only its process shows.
    # For an agent whose events do not name themselves: the first of these keys that is there tells.
    phases_by_key: Mapping[str, Phase] = field(default_factory=dict)


@dataclass(frozen=True)
class ReplyFormat:
    decision: str
    reasons: tuple[str, ...]
    question: str = ""  # a key whose text the prompt shows, where it shows no reason
    has_envelope: bool = False  # a decision sits in `hookSpecificOutput`
    no_opinion: str = ""
    acknowledgement: str = ""  # the reply to an event that needs no decision
    approves: bool = False  # "allow" skips the agent's own permission prompt
    shows_stderr: bool = True  # of a hook that exits with status 2
    notice: str = "systemMessage"  # a key whose text is shown to the person
    with_notice: Mapping[str, str] = field(default_factory=dict)  # what else such a reply needs
    context: str = "hookSpecificOutput.additionalContext"  # after a call, text here goes to the model


@dataclass(frozen=True)
class Subscription:
    """An entry in the list at `hooks.EVENT` of a JSON file."""

    phase: Phase
    matcher: str = ""
    options: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class JsonHook:
    entry: Mapping[str, object]
    events: Mapping[str, Subscription]
    is_grouped: bool = True  # an entry sits in a group, which has the matcher
    header: Mapping[str, object] = field(default_factory=dict)  # top-level keys that the file needs
    allows_comments: bool = False


@dataclass(frozen=True)
class Agent:
    programs: tuple[str, ...]
    # The agent's folder is the first of these whose variables are set.
    folders: tuple[str, ...]
    user_file: str  # in that folder
    project_file: str
    tools: Tools
    hook: JsonHook | None  # None: a JavaScript file of our own, made from plugins/AGENT.js
    event: EventFormat
    reply: ReplyFormat
    after_install: str = ""
    other_settings: tuple[str, ...] = ()  # beside the hook's file; these can switch it off
    profiles: str = ""  # a pattern, below home, for more folders like the agent's own


_PERMISSION = ("permissionDecision", ("permissionDecisionReason",))
_COMMAND_ENTRY = {"type": "command", "command": COMMAND, "timeout": HOOK_SECONDS}
_IN_BACKGROUND = {"async": True}
_PLUGIN_REPLY = ReplyFormat("decision", ("reason",), no_opinion="{}", notice="notice", context="context")

_CLAUDE = Tools("Bash|Monitor|Write|Edit|MultiEdit|NotebookEdit", "Read|Grep", "WebFetch|WebSearch|mcp__.*")
_CODEX = Tools("Bash|apply_patch", "", "read_mcp_resource|mcp__.*")
_GEMINI = Tools(
    "run_shell_command|write_file|replace", "read_file|grep_search", "web_fetch|google_web_search|mcp_.*"
)
_CURSOR = Tools("Write|Delete", "Read|Grep", "WebFetch|WebSearch|MCP:.*")
_COPILOT = Tools(
    "bash|create|edit|str_replace_editor|apply_patch", "view|grep|rg", "web_fetch|web_search|.+-.+"
)

AGENTS = {
    "claude-code": Agent(
        programs=("claude",),
        folders=("$CLAUDE_CONFIG_DIR", "$HOME/.claude"),
        user_file="settings.json",
        project_file=".claude/settings.json",
        other_settings=("settings.local.json",),
        tools=_CLAUDE,
        hook=JsonHook(
            _COMMAND_ENTRY,
            {
                "PreToolUse": Subscription(Phase.BEFORE, _CLAUDE.before, {"onFailure": "block"}),
                "PreSkillShellCommand": Subscription(Phase.BEFORE, options={"onFailure": "block"}),
                "PostToolUse": Subscription(Phase.AFTER, _CLAUDE.after, _IN_BACKGROUND),
                "PostToolUseFailure": Subscription(Phase.AFTER, _CLAUDE.after, _IN_BACKGROUND),
                "UserPromptSubmit": Subscription(Phase.PROMPT),
                "SessionStart": Subscription(Phase.START, options=_IN_BACKGROUND),
            },
        ),
        event=EventFormat(
            prompts=True,
            no_prompt_if={
                "permission_mode": ("bypassPermissions", "dontAsk"),
                "hook_event_name": ("PreSkillShellCommand",),
            },
        ),
        reply=ReplyFormat(*_PERMISSION, has_envelope=True, approves=True),
    ),
    "codex": Agent(
        programs=("codex",),
        folders=("$CODEX_HOME", "$HOME/.codex"),
        user_file="hooks.json",
        project_file=".codex/hooks.json",
        other_settings=("config.toml",),
        tools=_CODEX,
        hook=JsonHook(
            _COMMAND_ENTRY,
            {
                "PreToolUse": Subscription(Phase.BEFORE, f"^({_CODEX.before})$"),
                "PostToolUse": Subscription(Phase.AFTER, _CODEX.after, _IN_BACKGROUND),
                "UserPromptSubmit": Subscription(Phase.PROMPT),
                "SessionStart": Subscription(Phase.START, options=_IN_BACKGROUND),
            },
        ),
        event=EventFormat(),
        reply=ReplyFormat(*_PERMISSION, has_envelope=True),
        after_install="Codex skips a new or changed hook until you trust it: start Codex and open /hooks.",
    ),
    "gemini": Agent(
        programs=("gemini",),
        folders=("$GEMINI_CLI_HOME/.gemini", "$HOME/.gemini"),
        user_file="settings.json",
        project_file=".gemini/settings.json",
        tools=_GEMINI,
        hook=JsonHook(
            {"name": "shellguard", **_COMMAND_ENTRY, "timeout": HOOK_SECONDS * 1000},
            {
                "BeforeTool": Subscription(Phase.BEFORE, f"^({_GEMINI.before})$"),
                "AfterTool": Subscription(Phase.AFTER, _GEMINI.after),
                "BeforeAgent": Subscription(Phase.PROMPT),
                "SessionStart": Subscription(Phase.START),
            },
            allows_comments=True,
        ),
        event=EventFormat(prompts=True, needs_terminal=True),
        reply=ReplyFormat("decision", ("reason",), "systemMessage", no_opinion="{}"),
        after_install="Gemini CLI runs no hooks in a folder that you have not trusted.",
    ),
    "cursor": Agent(
        programs=("cursor", "cursor-agent"),
        folders=("$HOME/.cursor",),
        user_file="hooks.json",
        project_file=".cursor/hooks.json",
        tools=_CURSOR,
        hook=JsonHook(
            {"command": COMMAND, "timeout": HOOK_SECONDS},
            {
                "beforeShellExecution": Subscription(Phase.BEFORE, options={"failClosed": True}),
                "preToolUse": Subscription(Phase.BEFORE, f"^({_CURSOR.before})$", {"failClosed": True}),
                "afterShellExecution": Subscription(Phase.AFTER),
                "postToolUse": Subscription(Phase.AFTER, _CURSOR.after),
                "beforeSubmitPrompt": Subscription(Phase.PROMPT),
                "sessionStart": Subscription(Phase.START),
            },
            is_grouped=False,
            header={"version": 1},
        ),
        event=EventFormat(result="tool_output", session="conversation_id"),
        # Cursor documents no neutral answer, and with failClosed it takes silence for a failure.
        reply=ReplyFormat(
            "permission",
            ("user_message", "agent_message"),
            no_opinion='{"permission": "allow"}',
            acknowledgement='{"continue": true}',
            notice="user_message",
            with_notice={"permission": "allow"},
            context="additional_context",
        ),
    ),
    "copilot": Agent(
        programs=("copilot",),
        folders=("$COPILOT_HOME", "$HOME/.copilot"),
        user_file="hooks/shellguard.json",
        project_file=".github/hooks/shellguard.json",
        other_settings=("../settings.json", "../copilot/settings.json", "../copilot/settings.local.json"),
        tools=_COPILOT,
        hook=JsonHook(
            {"type": "command", "bash": COMMAND, "timeoutSec": HOOK_SECONDS},
            {
                "preToolUse": Subscription(Phase.BEFORE, _COPILOT.before),
                "postToolUse": Subscription(Phase.AFTER, _COPILOT.after),
                "postToolUseFailure": Subscription(Phase.AFTER),
                "userPromptSubmitted": Subscription(Phase.PROMPT),
                "sessionStart": Subscription(Phase.START),
            },
            is_grouped=False,
            header={"version": 1},
        ),
        event=EventFormat(
            "toolName",
            "toolArgs",
            "toolResult",
            "sessionId",
            prompts=True,
            phases_by_key={
                "toolResult": Phase.AFTER,
                "error": Phase.AFTER,
                "prompt": Phase.PROMPT,
                "source": Phase.START,
            },
        ),
        reply=ReplyFormat(
            *_PERMISSION,
            approves=True,
            shows_stderr=False,
            notice="message",
            with_notice={"type": "progress"},
            context="additionalContext",
        ),
        after_install="Copilot CLI loads a project's hooks only in a folder that you have trusted.",
    ),
    "opencode": Agent(
        programs=("opencode",),
        folders=("$XDG_CONFIG_HOME/opencode", "$HOME/.config/opencode"),
        user_file="plugins/shellguard.js",
        project_file=".opencode/plugins/shellguard.js",
        tools=Tools(
            "bash|shell|write|edit|multiedit|patch|apply_patch",
            "read|grep",
            "webfetch|websearch|execute|(?!apply_patch).+_.+",
        ),
        hook=None,
        event=EventFormat(),
        reply=_PLUGIN_REPLY,
    ),
    "omp": Agent(
        programs=("omp",),
        folders=(
            "$HOME/.omp/profiles/$OMP_PROFILE/agent",
            "$HOME/.omp/profiles/$PI_PROFILE/agent",
            "$PI_CODING_AGENT_DIR",
            "$HOME/.omp/agent",
        ),
        user_file="hooks/pre/shellguard.js",
        project_file=".omp/hooks/pre/shellguard.js",
        tools=Tools("bash|eval|hub|write|edit|apply_patch", "read|grep", "fetch|web_search|mcp_.*"),
        hook=None,
        event=EventFormat(prompts=True, no_prompt_if={"prompts": (False,)}),
        reply=_PLUGIN_REPLY,
        after_install="After you make a new omp profile, install again.",
        profiles=".omp/profiles/*/agent",
    ),
}
