import assert from "node:assert/strict";
import { test } from "node:test";
import { startDemo } from "../support/demo.ts";
import { fromNpm, run } from "../support/programs.ts";

const demo = await startDemo();

test("the curl line that the demo prints returns the agent's profile", async () => {
  const { result } = JSON.parse((await run("sh", ["-c", demo.curlLine])).stdout);
  assert.match(JSON.stringify(result.structuredContent), /Errandbot/);
});

for (const era of ["modern", "legacy"]) {
  const inspector = async (...words: string[]) => {
    const target = [
      "--cli",
      demo.mcpUrl,
      "--protocol-era",
      era,
      "--header",
      `Authorization: Bearer ${demo.agentToken}`,
    ];
    const env = { PATH: process.env.PATH, HOME: demo.folder };
    return JSON.parse((await run(fromNpm("mcp-inspector"), [...target, ...words], { env })).stdout);
  };

  test(`the Inspector lists every tool in the ${era} era, and finds their schemas portable`, async () => {
    assert.equal((await inspector("--method", "tools/list", "--strict")).tools[0].name, "hubid_get_profile");
  });

  test(`the Inspector calls a tool in the ${era} era`, async () => {
    const result = await inspector(
      "--method",
      "tools/call",
      "--tool-name",
      "hubid_search",
      "--tool-arg",
      "search=Cleo",
    );
    assert.match(JSON.stringify(result.structuredContent), /Fennelgate/);
  });
}
