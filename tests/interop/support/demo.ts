import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { after } from "node:test";
import { find, hubMcp, printed, run } from "./programs.ts";

export type Demo = Awaited<ReturnType<typeof startDemo>>;

/** An operator's copy of every template, as the first release had them. */
export const RELEASED_TEMPLATES = path.join(import.meta.dirname, "../../fixtures/templates-0.1.0");

const DEFAULTS = {
  rate_limit_write_per_minute: 1000,
  rate_limit_anonymous_per_minute: 1000,
  device_poll_seconds: 1,
  // Lets a change to a template be tried without compiling.
  templates_dir: process.env.TEMPLATES_DIR ?? "",
};

/** Runs `hub-mcp demo` until the calling test, or file, ends. */
export async function startDemo(settings: Record<string, string | number> = {}, ...options: string[]) {
  const folder = await mkdtemp(path.join(tmpdir(), "hub-mcp-interop-"));
  const config = path.join(folder, "settings.toml");
  const lines = Object.entries({ ...DEFAULTS, ...settings }).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  await writeFile(config, lines.join("\n"));

  const args = ["demo", "--port", "0", "--data-dir", folder, "--config", config, ...options];
  const child = spawn(hubMcp, args, { stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "close");
  process.once("exit", () => child.kill("SIGKILL"));
  after(async () => {
    child.kill("SIGKILL");
    await ended;
    await rm(folder, { recursive: true });
  });

  const greeting = await printed(child, /Ctrl-C/);
  const url = find(greeting, /(http:\S+)\/mcp/);
  return {
    url,
    folder,
    mcpUrl: `${url}/mcp`,
    agentKey: find(greeting, /magk_\S+/),
    agentToken: find(greeting, /Bearer ([^']+)/),
    curlLine: find(greeting, /curl .+/),
    /** Runs an operator's command on the demo's database. */
    async command<Output>(...words: string[]): Promise<Output> {
      const { stdout } = await run(hubMcp, ["--config", path.join(folder, "demo.toml"), ...words, "--json"], {
        cwd: folder,
        env: {},
      });
      return JSON.parse(stdout);
    },
  };
}
