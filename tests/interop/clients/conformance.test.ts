// The official conformance suite. Its other scenarios need its own test tools, resources or prompts, or sessions.

import assert from "node:assert/strict";
import { glob, mkdtemp, readFile } from "node:fs/promises";
import { request } from "node:http";
import path from "node:path";
import { test } from "node:test";
import { newTab } from "../support/browser.ts";
import { startDemo } from "../support/demo.ts";
import { listen } from "../support/loopback.ts";
import { consent } from "../support/member.ts";
import { find, fromNpm, printed, run } from "../support/programs.ts";

const LISTS = ["tools-list", "resources-list", "prompts-list"];
const HANDSHAKE = ["server-initialize", "ping", ...LISTS];
const SCENARIOS = {
  "2025-06-18": HANDSHAKE,
  "2025-11-25": [...HANDSHAKE, "dns-rebinding-protection"],
  "2026-07-28": [
    "server-stateless",
    ...LISTS,
    "sep-2164-resource-not-found",
    "caching",
    "http-header-validation",
    "dns-rebinding-protection",
    "server-sse-multiple-streams",
    "input-required-result-unsupported-methods",
  ],
};

/** Checks within those scenarios that call the suite's own test tools. */
const NOT_APPLICABLE = [
  /^sep-2575-server-rejects-undeclared-capability$/,
  /^sep-2575-missing-capability-http-400$/,
  /^sep-2575-http-server-no-independent-requests-on-stream$/,
  /^sep-2575-server-no-log-without-loglevel$/,
];

const demo = await startDemo();

// The suite sends no token, so this adds one and changes nothing else.
const proxy = await listen((incoming, outgoing) => {
  const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${demo.agentToken}`];
  const onward = request(demo.url, { method: incoming.method, path: incoming.url, headers }, (reply) =>
    reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.rawHeaders)),
  );
  incoming.pipe(onward.on("error", () => outgoing.destroy()));
});

const outputFolder = () => mkdtemp(path.join(demo.folder, "conformance-"));

async function assertPassed(folder: string, scenarios: number) {
  const files = await Array.fromAsync(glob(`${folder}/**/checks.json`));
  assert.equal(files.length, scenarios);
  for (const file of files) {
    const checks: { id: string; status: string }[] = JSON.parse(await readFile(file, "utf8"));
    const applying = checks.filter(({ id }) => !NOT_APPLICABLE.some((pattern) => pattern.test(id)));
    const withStatus = (...statuses: string[]) => applying.filter(({ status }) => statuses.includes(status));
    assert.deepEqual(withStatus("FAILURE", "WARNING"), []);
    assert.notDeepEqual(withStatus("SUCCESS"), []);
  }
}

for (const [version, scenarios] of Object.entries(SCENARIOS)) {
  for (const scenario of scenarios) {
    test(`conformance: ${scenario} in ${version}`, async (t) => {
      const folder = await outputFolder();
      const words = ["server", "--url", `${proxy.url}/mcp`, "--scenario", scenario, "--spec-version", version];
      await run(fromNpm("conformance"), [...words, "-o", folder]).catch(({ code }) =>
        t.diagnostic(`the suite's exit status (${code}) also counts checks that do not apply; judging the others`),
      );
      await assertPassed(folder, 1);
    });
  }
}

test("conformance: the authorization server's metadata and code grant", async ({ signal }) => {
  const [folder, page, free] = [await outputFolder(), await newTab(), await listen()];
  const client = ["--client-id", "conformance"];
  await demo.command(
    "clients",
    "create",
    ...client,
    "--name",
    "Suite",
    "--public",
    "--redirect-uri",
    `${free.url}/callback`,
  );
  free.close();

  const words = ["authorization", "--url", demo.url, ...client, "--resource", demo.mcpUrl, "--port", `${free.port}`];
  const suite = run(fromNpm("conformance"), [...words, "-o", folder], { signal });
  await consent(page, find(await printed(suite.child, /Waiting up to/), /http:\S+\/authorize\?\S+/));
  await suite;
  await assertPassed(folder, 2);
});
