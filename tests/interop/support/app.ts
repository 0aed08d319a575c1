// An app that connects through openid-client.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import * as oauth from "openid-client";
import type { Page } from "playwright-core";
import type { Demo } from "./demo.ts";
import { redirectUri } from "./loopback.ts";
import { type Choices, CLEO, consent } from "./member.ts";

const OVER_LOOPBACK = { algorithm: "oauth2" as const, execute: [oauth.allowInsecureRequests] };

export class App {
  readonly demo: Demo;
  readonly config: oauth.Configuration;
  readonly redirectUri: string;

  private constructor(demo: Demo, config: oauth.Configuration, redirectUri: string) {
    this.demo = demo;
    this.config = config;
    this.redirectUri = redirectUri;
  }

  /** A public client that registers itself. */
  static async register(demo: Demo, name = "Tide Planner", redirect?: string): Promise<App> {
    const uri = redirect ?? (await redirectUri());
    const metadata = { client_name: name, redirect_uris: [uri], token_endpoint_auth_method: "none" };
    const config = await oauth.dynamicClientRegistration(new URL(demo.url), metadata, oauth.None(), OVER_LOOPBACK);
    return new App(demo, config, uri);
  }

  /** A confidential client that the operator creates. Only such a one can use the device flow here. */
  static async create(demo: Demo, name: string, authentication = oauth.ClientSecretBasic): Promise<App> {
    const [id, uri] = [randomUUID(), await redirectUri()];
    const words = ["clients", "create", "--client-id", id, "--name", name, "--redirect-uri", uri];
    const { client_secret } = await demo.command<{ client_secret: string }>(...words);
    const config = await oauth.discovery(new URL(demo.url), id, {}, authentication(client_secret), OVER_LOOPBACK);
    return new App(demo, config, uri);
  }

  /** Begins the code flow. `finish` takes the address that the browser came back to. */
  async begin(parameters: Record<string, string> = {}) {
    const [pkceCodeVerifier, expectedState] = [oauth.randomPKCECodeVerifier(), oauth.randomState()];
    const url = oauth.buildAuthorizationUrl(this.config, {
      redirect_uri: this.redirectUri,
      resource: this.demo.mcpUrl,
      state: expectedState,
      code_challenge: await oauth.calculatePKCECodeChallenge(pkceCodeVerifier),
      code_challenge_method: "S256",
      ...parameters,
    });
    const finish = (back: URL) => oauth.authorizationCodeGrant(this.config, back, { pkceCodeVerifier, expectedState });
    return { url: url.href, finish };
  }

  async connect(page: Page, choices?: Choices) {
    const { url, finish } = await this.begin();
    return finish(await consent(page, url, choices));
  }

  rpc({ access_token }: Tokens, method: string, params: object = {}): Promise<Response> {
    return fetch(this.demo.mcpUrl, {
      method: "POST",
      headers: { authorization: `Bearer ${access_token}`, "content-type": "application/json" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
  }

  post(tokens: Tokens, name: string, args: object = {}): Promise<Response> {
    return this.rpc(tokens, "tools/call", { name, arguments: args });
  }

  /** The text of a tool's result, or of its error. */
  async call(tokens: Tokens, name: string, args: object = {}): Promise<string> {
    const response = await this.post(tokens, name, args);
    assert.equal(response.status, 200);
    return (await response.json()).result.content[0].text;
  }

  profile(tokens: Tokens): Promise<string> {
    return this.call(tokens, "hubid_get_profile");
  }

  /** Sends Ven, to Cleo unless told otherwise. `again` repeats the call under the same key. */
  async send(tokens: Tokens, amount: number, purpose: string, to: object = { to_user_id: CLEO.id }) {
    const args = { ...to, amount, purpose, idempotency_key: randomUUID() };
    const again = () => this.call(tokens, "ven_send", args);
    const text = await again();
    return { text, again, approvalUrl: approvalUrlIn(text) };
  }

  /** Makes a call that must be held, and gives the address of its page. */
  async held(tokens: Tokens, name: string, args: object): Promise<string> {
    const text = await this.call(tokens, name, args);
    assert.match(text, /pending_approval/);
    return approvalUrlIn(text);
  }
}

const approvalUrlIn = (text: string) => /http:[^"\s]+\/approvals\/[\w-]+/.exec(text)?.[0] ?? "";

export interface Tokens {
  access_token: string;
}
