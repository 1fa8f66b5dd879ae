function call({ tool, sessionID, callID, id }, tool_input, cwd) {
  return { session_id: sessionID, cwd, tool_name: tool, tool_use_id: callID ?? id, tool_input };
}

async function guard(call) {
  const { decision, reason, notice } = await check(call);
  if (decision) throw new Error(reason);
  if (notice) console.error(notice);
}

async function finish(call, tool_response) {
  if (isWatched(call.tool_name)) return report("after", { ...call, tool_response });
}

// OpenCode 1 calls `server`, and OpenCode 2 calls `setup`.
export default {
  id: "shellguard",
  async server({ directory: cwd }) {
    return {
      "tool.execute.before": (event, { args }) => guard(call(event, args, cwd)),
      "tool.execute.after": async (event, result) => {
        const text = await finish(call(event, event.args, cwd), result?.output ?? result?.content);
        if (text && typeof result?.output === "string") result.output += `\n${text}`;
      },
      "chat.message": async ({ sessionID }) => void (await report("prompt", { session_id: sessionID, cwd })),
    };
  },
  async setup({ tool, session, location: { directory: cwd } }) {
    await tool.hook("execute.before", (event) => guard(call(event, event.input, cwd)));
    await tool.hook("execute.after", async (event) => {
      const content = event.result?.content;
      const text = await finish(call(event, event.input, cwd), content);
      if (text && Array.isArray(content)) event.result = { ...event.result, content: [...content, { type: "text", text }] };
    });
    await session.hook("prompt", async ({ sessionID }) => void (await report("prompt", { session_id: sessionID, cwd })));
  },
};
