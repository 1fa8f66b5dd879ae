async function guard(tool, input, cwd) {
  if (tool !== "bash" && tool !== "shell") return;
  const { decision, reason } = await check({ command: input.command, cwd, folder: input.workdir });
  if (decision) throw new Error(reason);
}

// OpenCode 1 calls `server`, and OpenCode 2 calls `setup`.
export default {
  id: "shellguard",
  async server({ directory }) {
    return { "tool.execute.before": ({ tool }, { args }) => guard(tool, args, directory) };
  },
  async setup(context) {
    await context.tool.hook("execute.before", ({ tool, input }) => guard(tool, input, context.location.directory));
  },
};
