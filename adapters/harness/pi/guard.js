// An extension that keeps pi's file tools within the agent's folders, and out of .env files.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

const secret = /\.env$|\.env\.(?!example$)|\.envrc$/i;

// real follows the links in as much of a path as exists.
function real(file) {
  try {
    return fs.realpathSync(file);
  } catch {
    return path.join(real(path.dirname(file)), path.basename(file));
  }
}

// meanings lists the files that pi's tools may take a path for. Older ones know no file: addresses,
// and where there is no such file, read tries the spellings that macOS gives to screenshots.
function meanings(given) {
  const plain = given.replace(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ").replace(/^@/, "").replace(/^~(?=\/|$)/, os.homedir());
  return [plain, ...(plain.startsWith("file://") ? [fileURLToPath(plain)] : [])]
    .map((name) => path.resolve(name))
    .flatMap((file) => {
      if (fs.existsSync(file)) return [file];
      const curly = (name) => name.replace(/'/g, "\u2019");
      const decomposed = file.normalize("NFD");
      const others = [file.replace(/ (AM|PM)\./gi, "\u202F$1."), decomposed, curly(file), curly(decomposed)];
      return [file, ...others.filter((other) => fs.existsSync(other))];
    })
    .map(real);
}

function within(folder, file) {
  return Boolean(folder) && (file + path.sep).startsWith(real(folder) + path.sep);
}

export default function (pi) {
  pi.on("tool_call", ({ toolName, input }) => {
    if (toolName === "bash") return;
    const writes = toolName === "edit" || toolName === "write";
    for (const file of meanings(input.path ?? ".")) {
      if (secret.test(path.basename(file))) {
        return { block: true, reason: "That file may hold secrets." };
      }
      if (!within(process.cwd(), file) && (writes || !within(process.env.PABLO_EVIDENCE, file))) {
        return { block: true, reason: "That path is outside your folders." };
      }
    }
  });
}
