// A plugin that calls the note of ../status.js, which pablo puts before it.

// follow notes that a session is open in a folder, and returns what takes its events. Subagents have sessions of their own.
function follow(directory) {
  const working = new Set(), asking = new Set();
  note("idle", directory);
  return (type, { sessionID, status } = {}) => {
    if (type === "session.execution.started" || (type === "session.status" && status?.type !== "idle")) working.add(sessionID);
    else if (/^session\.(status|execution\.(succeeded|failed|interrupted))$/.test(type)) working.delete(sessionID), asking.delete(sessionID);
    else if (/^(permission|question)\.asked$|^form\.created$/.test(type)) asking.add(sessionID);
    else if (/^(permission|question|form)\.(replied|rejected|cancelled)$/.test(type)) asking.delete(sessionID);
    else return;
    note(asking.size ? "waiting" : working.size ? "busy" : "idle", directory);
  };
}

export default {
  id: "pablo-status",
  // OpenCode 1 calls server, and OpenCode 2 setup.
  async server({ directory }) {
    delete process.env.npm_config_fetch_retries; // it was for loading this, and not for the person's commands
    const take = follow(directory);
    return { event: async ({ event }) => take(event.type, event.properties) };
  },
  async setup({ event, location }) {
    if (!process.argv.includes("--stdio")) return; // the shared service outlives the person's session
    const take = follow(location.directory);
    (async () => {
      for await (const { type, data } of event.subscribe()) take(type, data?.form ?? data);
    })().catch(() => {});
  },
};
