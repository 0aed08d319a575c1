// The official TypeScript client finds its own way in, from nothing but the URL.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import { UnauthorizedError as UnauthorizedV1 } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { newTab } from "../support/browser.ts";
import { startDemo } from "../support/demo.ts";
import { redirectUri } from "../support/loopback.ts";
import { CLEO, consent, decide } from "../support/member.ts";

const demo = await startDemo();
const url = new URL(demo.mcpUrl);
const redirectUrl = await redirectUri();
const INFO = { name: "interop", version: "1.0.0" };

/** The storage and the browser that the SDK asks an application for. */
class Provider implements v2.OAuthClientProvider {
  redirectUrl = redirectUrl;
  clientMetadata = { client_name: "TypeScript client", redirect_uris: [redirectUrl] };
  client?: v2.StoredOAuthClientInformation;
  discovery?: v2.OAuthDiscoveryState;
  issued: v2.StoredOAuthTokens[] = [];
  callbacks: URLSearchParams[] = [];
  verifier = "";

  clientInformation = () => this.client;
  discoveryState = () => this.discovery;
  tokens = () => this.issued.at(-1);
  codeVerifier = () => this.verifier;
  saveClientInformation = (client: v2.StoredOAuthClientInformation) => void Object.assign(this, { client });
  saveDiscoveryState = (discovery: v2.OAuthDiscoveryState) => void Object.assign(this, { discovery });
  saveCodeVerifier = (verifier: string) => void Object.assign(this, { verifier });
  saveTokens = (tokens: v2.StoredOAuthTokens) => void this.issued.push(tokens);

  async redirectToAuthorization(authorization: URL) {
    this.callbacks.push((await consent(await newTab(), authorization, { sendVen: true })).searchParams);
  }
}

interface Connected {
  listTools(): Promise<{ tools: { name: string }[] }>;
  callTool(params: { name: string; arguments?: Record<string, unknown> }): Promise<Record<string, unknown>>;
  close(): Promise<void>;
}

/** Once it has listed the tools, the SDK checks each result against its `outputSchema`. */
async function useTools(client: Connected, provider: Provider, purpose: string) {
  const call = async (name: string, args = {}) => {
    const result = await client.callTool({ name, arguments: args });
    assert.ok(!result.isError, JSON.stringify(result));
    return JSON.stringify(result.structuredContent);
  };
  assert.equal((await client.listTools()).tools[0]?.name, "hubid_get_profile");
  assert.match(await call("hubid_get_profile"), /Quillwhistle/);
  assert.match(await call("hubs_list"), /Harbour Makers/);
  const send = { to_user_id: CLEO.id, amount: 1.25, purpose, idempotency_key: crypto.randomUUID() };
  const held = JSON.parse(await call("ven_send", send));
  assert.equal(held.status, "pending_approval");
  await decide(held.approval_url, "approve");
  const { status, replayed } = JSON.parse(await call("ven_send", send));
  assert.deepEqual([status, replayed], ["sent", true]);
  assert.equal((await client.callTool({ name: "ven_send", arguments: { ...send, amount: -1 } })).isError, true);

  // The SDK refreshes when it meets a 401, which is what an expired token gets.
  const [first] = provider.issued;
  first.access_token = "no-longer-valid";
  assert.match(await call("hubid_get_profile"), /Quillwhistle/);
  assert.notEqual(provider.tokens()?.refresh_token, first.refresh_token);
  assert.equal(provider.callbacks.length, 1, "the member signs in once");
  await client.close();
}

const VERSIONS: [string, v2.ClientOptions][] = [
  ["2026-07-28", { versionNegotiation: { mode: "auto" } }],
  ["2025-11-25", { versionNegotiation: { mode: "legacy" } }],
  ["2025-06-18", { supportedProtocolVersions: ["2025-06-18"] }],
  ["2025-03-26", { supportedProtocolVersions: ["2025-03-26"] }],
];

for (const [version, options] of VERSIONS) {
  test(`the TypeScript client 2 registers, signs in, calls tools and refreshes in ${version}`, async () => {
    const authProvider = new Provider();
    const transport = () => new v2.StreamableHTTPClientTransport(url, { authProvider });
    const refused = transport();
    await assert.rejects(new v2.Client(INFO, options).connect(refused), v2.UnauthorizedError);
    await refused.finishAuth(authProvider.callbacks[0]);

    const client = new v2.Client(INFO, options);
    await client.connect(transport());
    assert.equal(client.getNegotiatedProtocolVersion(), version);
    await useTools(client, authProvider, `Tea in ${version}`);
  });
}

test("the TypeScript client 1 registers, signs in, calls tools and refreshes", async () => {
  const authProvider = new Provider();
  const [refused, transport] = [new TransportV1(url, { authProvider }), new TransportV1(url, { authProvider })];
  await assert.rejects(new ClientV1(INFO).connect(refused), UnauthorizedV1);
  await refused.finishAuth(authProvider.callbacks[0].get("code") ?? "");

  const client = new ClientV1(INFO);
  await client.connect(transport);
  assert.equal(transport.protocolVersion, "2025-11-25");
  await useTools(client, authProvider, "Tea with version 1");
});
