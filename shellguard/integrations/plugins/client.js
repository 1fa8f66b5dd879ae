import { execFile } from "node:child_process";

// HOOK is set by the installer. Resolves to the reply, which is {} for no opinion.
function send([program, ...parameters], event) {
  return new Promise((resolve, reject) => {
    const client = execFile(program, parameters, { timeout: HOOK.seconds * 1000 }, (error, output, complaint) => {
      try {
        if (error) throw error;
        resolve(JSON.parse(output || "{}"));
      } catch (failure) {
        reject(new Error(complaint?.trim() || failure.message));
      }
    });
    client.stdin.on("error", () => {}); // the client's early exit is reported above
    client.stdin.end(JSON.stringify(event));
  });
}

// Resolves to {}, {notice} or {decision: "ask" | "deny", reason}.
async function check(call) {
  if (!new RegExp(HOOK.before).test(call.tool_name)) return {};
  return send(HOOK.command, { hook_event_name: "before", ...call }).catch(({ message }) => ({
    decision: "deny",
    reason: `${message}\nAsk the user to run \`shellguard doctor\`.`,
  }));
}

// For an event that needs no decision. Resolves to text for the model, if there is any.
async function report(hook_event_name, event) {
  const { context } = await send(HOOK.report, { hook_event_name, ...event }).catch(() => ({}));
  return context;
}

function isWatched(tool) {
  return new RegExp(HOOK.after).test(tool);
}
