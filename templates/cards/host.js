// The conversation with the host that frames this card: JSON-RPC over postMessage, as MCP Apps defines it.

import { fields } from "./values.js";

/** @import { Fields } from "./values.js" */

/** @type {Map<unknown, { resolve: (result: Fields) => void, reject: (error: unknown) => void }>} */
const unanswered = new Map();
/** @type {Map<unknown, (params: Fields) => void>} */
const listeners = new Map();
let lastRequestId = 0;

export const host = {
  /** @type {Fields} Its theme, locale, time zone and room. */
  context: {},
  /** @type {Fields} */
  capabilities: {},
  /** Whether it is about to remove the card. */
  closing: false,
};

/** @param {Fields} message */
const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

/** @type {(method: string, params: Fields) => void} */
export const notify = (method, params) => post({ method, params });

/** @type {(method: string, listener: (params: Fields) => void) => void} */
export const listen = (method, listener) => listeners.set(method, listener);

/** @type {(method: string, params: Fields) => Promise<Fields>} */
export function request(method, params) {
  const id = ++lastRequestId;
  post({ id, method, params });
  return new Promise((resolve, reject) => unanswered.set(id, { resolve, reject }));
}

export async function initialize() {
  const { hostContext, hostCapabilities } = await request("ui/initialize", {
    protocolVersion: "2026-01-26",
    appInfo: { name: "hub-mcp", version: "1" },
    appCapabilities: { availableDisplayModes: ["inline"] },
  });
  host.context = fields(hostContext);
  host.capabilities = fields(hostCapabilities);
  notify("ui/notifications/initialized", {});
}

addEventListener("message", ({ source, data }) => {
  const { jsonrpc, id, method, params, result, error } = fields(data);
  if (source !== parent || jsonrpc !== "2.0") return;
  if (method === undefined) {
    const waiter = unanswered.get(id);
    unanswered.delete(id);
    if (error) waiter?.reject(error);
    else waiter?.resolve(fields(result));
  } else if (id === undefined) {
    listeners.get(method)?.(fields(params));
  } else if (method === "ping" || method === "ui/resource-teardown") {
    host.closing ||= method !== "ping";
    post({ id, result: {} });
  } else {
    post({ id, error: { code: -32601, message: "a card has no such method" } });
  }
});
