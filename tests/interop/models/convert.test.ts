import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { startDemo } from "../support/demo.ts";
import { python, run } from "../support/programs.ts";

test("google-genai and openai-agents, in strict mode, take every tool with all its arguments", async ({ signal }) => {
  const demo = await startDemo();
  const script = path.join(import.meta.dirname, "convert.py");

  const { stdout } = await run(python, [script, demo.mcpUrl, demo.agentToken], { signal });

  const { listed, gemini, openai } = JSON.parse(stdout);
  assert.ok(listed.ven_send.includes("amount"));
  assert.deepEqual(gemini, listed);
  assert.deepEqual(openai, listed);
});
