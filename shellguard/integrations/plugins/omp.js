export default function (pi) {
  pi.on("tool_call", async ({ toolName, input }, { cwd, hasUI, ui }) => {
    if (toolName !== "bash") return;
    const event = { command: input.command, cwd, folder: input.cwd, prompts: Boolean(hasUI) };
    const { decision, reason } = await check(event);
    if (!decision) return;
    if (decision === "ask" && hasUI && (await ui.confirm("Run this command?", reason))) return;
    return { block: true, reason };
  });
}
