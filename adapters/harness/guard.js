// What all guards share: which files an agent may open. The rest of this file is the harness's own.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

const secretNames = new RegExp(`^(${process.env.PABLO_SECRET_NAMES.replaceAll(".", "\\.").replaceAll("*", ".*")})$`, "is");

function isSecret(file) {
  return secretNames.test(path.basename(file)) && !file.endsWith(".env.example");
}

// real follows the links in as much of a path as exists.
function real(file) {
  try {
    return fs.realpathSync(file);
  } catch {
    return path.join(real(path.dirname(file)), path.basename(file));
  }
}

// meanings lists the files that a tool may take a path for. Some know file: addresses,
// and where there is no such file, some try the spellings that macOS gives to screenshots.
function meanings(given) {
  const plain = given.replace(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ").replace(/^@/, "").replace(/^~(?=\/|$)/, os.homedir());
  return [given, plain, ...(plain.startsWith("file://") ? [fileURLToPath(plain)] : [])]
    .map((name) => path.resolve(process.env.PABLO_GUARDED, name))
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

// refusal says why the agent may not open a path. It is undefined if it may.
function refusal(given, writes = false) {
  for (const file of meanings(given)) {
    if (isSecret(file)) return "That file may hold secrets.";
    if (!within(process.env.PABLO_GUARDED, file) && (writes || !within(process.env.PABLO_EVIDENCE, file))) {
      return "That path is outside your folders.";
    }
  }
}
