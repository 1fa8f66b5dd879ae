const ADDRESS = /^https?:\/\//;

function session({ cwd, sessionManager }) {
  return { cwd, session_id: sessionManager?.getSessionId() };
}

function call({ toolName, toolCallId, input }, context) {
  // `read` takes a selector after the path, as in `.env:1-5`.
  const hasSelector = toolName === "read" && !input.path?.includes("://");
  const tool_input = hasSelector ? { ...input, path: input.path?.replace(/:[^/]*$/, "") } : input;
  return { ...session(context), tool_name: toolName, tool_use_id: toolCallId, tool_input };
}

export default function (pi) {
  pi.on("tool_call", async (event, context) => {
    const { hasUI, ui } = context;
    const { decision, reason, notice } = await check({ ...call(event, context), prompts: Boolean(hasUI) });
    if (notice && hasUI) ui.notify(notice, "warning");
    if (!decision) return;
    if (decision === "ask" && hasUI && (await ui.confirm("Allow this?", reason))) return;
    return { block: true, reason };
  });
  pi.on("tool_result", async (event, context) => {
    if (!isWatched(event.toolName) && !ADDRESS.test(event.input?.path)) return;
    const text = await report("after", { ...call(event, context), tool_response: event.content });
    if (text) return { content: [...event.content, { type: "text", text }] };
  });
  pi.on("before_agent_start", async (_, context) => void (await report("prompt", session(context))));
  pi.on("session_start", (_, context) => void report("start", session(context)));
}
