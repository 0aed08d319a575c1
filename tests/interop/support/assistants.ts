// The real Claude Code and Codex, each with a mock model, an empty home folder and a made-up key.

import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import path from "node:path";
import { after } from "node:test";
import type { Demo } from "./demo.ts";
import { listen } from "./loopback.ts";
import { MESSAGES, RESPONSES, SERVER, startModel } from "./model.ts";
import { fromNpm, run } from "./programs.ts";

type Model = Awaited<ReturnType<typeof startModel>>;

/** A proxy that connects nobody, so that a client which looks for its vendor's hosts stays on this machine. */
const deadEnd = await listen((_, response) => response.writeHead(502).end());

const emptyHome = (demo: Demo) => mkdtemp(path.join(demo.folder, "home-"));

async function converse(model: Model, program: string, words: string[], home: string, settings: object) {
  const proxies = { HTTP_PROXY: deadEnd.url, HTTPS_PROXY: deadEnd.url, NO_PROXY: "127.0.0.1,localhost" };
  const env = { PATH: process.env.PATH, HOME: home, ...proxies, ...settings };
  const running = run(fromNpm(program), words, { cwd: home, env });
  running.child.stdin?.end();
  running.then(({ stdout }) => model.fail(new Error(`${program} ended: ${stdout}`)), model.fail);
  after(() => running.child.kill());
  return {
    tools: await model.greeted(),
    use: model.use,
    /** Ends the conversation with these words, and gives what the client printed. */
    async finish(text: string): Promise<string> {
      model.say(text);
      return (await running).stdout;
    },
  };
}

/** `settings` is as in Claude Code's `settings.json`. */
export async function claudeCode(demo: Demo, token: string, settings: object = {}) {
  const model = await startModel(MESSAGES);
  const server = { type: "http", url: demo.mcpUrl, headers: { Authorization: `Bearer ${token}` } };
  const words = [
    ...["--print", "Do as the test says.", "--allowedTools", `mcp__${SERVER}`],
    ...["--mcp-config", JSON.stringify({ mcpServers: { [SERVER]: server } }), "--settings", JSON.stringify(settings)],
  ];
  return converse(model, "claude", words, await emptyHome(demo), {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "made-up",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
  });
}

/** `features` are turned on, beside those that Codex has on by default. */
export async function codex(demo: Demo, token: string, features: string[] = []) {
  const model = await startModel(RESPONSES);
  const home = await emptyHome(demo);
  await mkdir(path.join(home, ".codex"));
  await writeFile(
    path.join(home, ".codex/config.toml"),
    `model = "mock"
    model_provider = "mock"
    check_for_update_on_startup = false
    analytics.enabled = false
    feedback.enabled = false
    features = { plugins = false, apps = false, daemon_auto_start = false, daemon_updates = false }

    [model_providers.mock]
    name = "Mock"
    base_url = "${model.url}/v1"
    env_key = "MOCK_KEY"
    wire_api = "responses"

    [mcp_servers.${SERVER}]
    url = "${demo.mcpUrl}"
    bearer_token_env_var = "HUB_TOKEN"
    required = true
    default_tools_approval_mode = "approve"`,
  );
  const words = [
    "exec",
    "--skip-git-repo-check",
    ...features.flatMap((name) => ["--enable", name]),
    "Do as the test says.",
  ];
  return converse(model, "codex", words, home, { MOCK_KEY: "made-up", HUB_TOKEN: token });
}
