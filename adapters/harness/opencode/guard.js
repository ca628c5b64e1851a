// A plugin that applies the rules of ../guard.js, which pablo puts before it.
// OpenCode's own permissions do not follow links, and let grep match in a file that may not be read.

function check(input) {
  for (const given of [input?.filePath, input?.path]) {
    const reason = typeof given === "string" && refusal(given);
    if (reason) throw new Error(reason);
  }
}

// permitted keeps the matches in files that may be read. A file's matches are indented below its path.
function permitted(found) {
  let shown = false;
  const lines = found.split("\n").filter((line) => {
    if (/^\/.*:$/.test(line)) shown = !refusal(line.slice(0, -1));
    return shown;
  });
  const more = /^\(Results.*truncated/im.test(found) ? "\n(There are more matches. Narrow the search to see them.)" : "";
  return (lines.filter((line) => !line.startsWith("(")).join("\n") || "No matches found") + more;
}

export default {
  id: "pablo-guard",
  // OpenCode 1 calls server, and OpenCode 2 setup.
  server: async () => ({
    "tool.execute.before": async (_, { args }) => check(args),
    "tool.execute.after": async ({ tool }, result) => {
      if (tool === "grep") result.output = permitted(result.output);
    },
  }),
  async setup({ tool }) {
    await tool.hook("execute.before", ({ input }) => check(input));
    await tool.hook("execute.after", (call) => {
      if (call.tool !== "grep" || call.status !== "completed") return;
      call.result = { content: [{ type: "text", text: permitted(call.result.content.map(({ text }) => text).join("\n")) }] };
    });
  },
};
