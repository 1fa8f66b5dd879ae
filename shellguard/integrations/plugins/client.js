import { execFile } from "node:child_process";

// Resolves to {} for no opinion, or to {decision: "ask" | "deny", reason}. HOOK is set by the installer.
function check(event) {
  const [program, ...parameters] = HOOK.command;
  return new Promise((resolve) => {
    const client = execFile(program, parameters, { timeout: HOOK.seconds * 1000 }, (error, output, complaint) => {
      try {
        if (error) throw error;
        resolve(JSON.parse(output || "{}"));
      } catch (failure) {
        const cause = complaint?.trim() || failure.message;
        resolve({ decision: "deny", reason: `${cause}\nAsk the user to run \`shellguard doctor\`.` });
      }
    });
    client.stdin.on("error", () => {}); // the client's early exit is reported above
    client.stdin.end(JSON.stringify(event));
  });
}
