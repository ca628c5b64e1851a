// An extension that keeps pi's file tools within the agent's folders, and out of .env files.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const secret = /\.env$|\.env\.(?!example$)|\.envrc$/i;

// real follows the links in as much of a path as exists.
function real(file) {
  try {
    return fs.realpathSync(file);
  } catch {
    return path.join(real(path.dirname(file)), path.basename(file));
  }
}

// resolve reads a path as pi's tools do.
function resolve(given) {
  return real(path.resolve(given.replace(/^@/, "").replace(/^~(?=\/|$)/, os.homedir())));
}

function within(folder, file) {
  return Boolean(folder) && (file + path.sep).startsWith(real(folder) + path.sep);
}

export default function (pi) {
  pi.on("tool_call", ({ toolName, input }) => {
    if (toolName === "bash") return;
    const file = resolve(input.path ?? ".");
    const writes = toolName === "edit" || toolName === "write";
    if (secret.test(path.basename(file))) {
      return { block: true, reason: "That file may hold secrets." };
    }
    if (!within(process.cwd(), file) && (writes || !within(process.env.PABLO_EVIDENCE, file))) {
      return { block: true, reason: "That path is outside your folders." };
    }
  });
}
