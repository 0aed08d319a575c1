// A mock model on loopback. It thinks nothing: a test tells it which tool to call, and reads what the client gave back.

import { EventEmitter, on } from "node:events";
import type { ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { listen } from "./loopback.ts";

/** The name under which a client knows the connector. */
export const SERVER = "hub";
const TOOL_NAME = new RegExp(`mcp__${SERVER}__(\\w+)`, "g");

type Event = { type: string } & Record<string, unknown>;

/** How one vendor's API asks a model for its next step, and streams the answer. */
export interface Api<Request> {
  path: RegExp;
  /** The connector's tools, as they are offered to the model. */
  tools(request: Request): string[];
  lastResult(request: Request): string;
  call(id: string, tool: string, input: object): Event[];
  say(text: string): Event[];
}

type Content = string | { type: string; text?: string; content?: Content }[];

const textOf = (content: Content = ""): string =>
  typeof content === "string" ? content : content.map(({ text = "" }) => text).join("\n");

function streamedMessage(block: object, delta: object, stop_reason: string): Event[] {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = {
    id: `msg_${crypto.randomUUID()}`,
    type: "message",
    role: "assistant",
    model: "mock",
    content: [],
    usage,
  };
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
}

export const MESSAGES: Api<{ messages: { content: Content }[] }> = {
  path: /^\/v1\/messages(\?|$)/,
  // Claude Code gives the model only their names, in a message, until it asks for one's schema.
  tools: (request) => Array.from(JSON.stringify(request).matchAll(TOOL_NAME), ([, name]) => name),
  lastResult({ messages }) {
    const blocks = messages.flatMap(({ content }) => (typeof content === "string" ? [] : content));
    return textOf(blocks.findLast(({ type }) => type === "tool_result")?.content);
  },
  call: (id, tool, input) =>
    streamedMessage(
      { type: "tool_use", id, name: `mcp__${SERVER}__${tool}`, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(input) },
      "tool_use",
    ),
  say: (text) => streamedMessage({ type: "text", text: "" }, { type: "text_delta", text }, "end_turn"),
};

function streamedResponse(item: object): Event[] {
  const response = { id: `resp_${crypto.randomUUID()}` };
  return [
    { type: "response.created", response },
    { type: "response.output_item.done", item },
    { type: "response.completed", response },
  ];
}

export const RESPONSES: Api<{
  tools?: { name?: string; tools?: { name: string }[] }[];
  input: { type: string; output?: Content }[];
}> = {
  path: /^\/v1\/responses$/,
  tools: ({ tools = [] }) => tools.find(({ name }) => name === `mcp__${SERVER}`)?.tools?.map(({ name }) => name) ?? [],
  lastResult: ({ input }) => textOf(input.findLast(({ type }) => type === "function_call_output")?.output),
  call: (call_id, name, input) =>
    streamedResponse({
      type: "function_call",
      call_id,
      namespace: `mcp__${SERVER}`,
      name,
      arguments: JSON.stringify(input),
    }),
  say: (text) => streamedResponse({ type: "message", role: "assistant", content: [{ type: "output_text", text }] }),
};

export async function startModel<Request>(api: Api<Request>) {
  const arrivals = new EventEmitter();
  const turns = on(arrivals, "turn");
  const { url } = await listen(async (request, response) => {
    if (request.method === "POST" && api.path.test(request.url ?? ""))
      arrivals.emit("turn", await json(request), response);
    else response.writeHead(404).end();
  });
  let waiting: ServerResponse;

  async function nextTurn(): Promise<Request> {
    const [request, response] = (await turns.next()).value;
    waiting = response;
    return request;
  }

  function stream(events: Event[]) {
    const lines = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    waiting.setHeader("content-type", "text/event-stream").end(lines.join(""));
  }

  return {
    url,
    /** Waits for the client's first question, and gives the tools that come with it. */
    greeted: async () => api.tools(await nextTurn()),
    /** Has the client call a tool, and gives what the model would read. */
    async use(tool: string, input: object = {}): Promise<string> {
      stream(api.call(`call_${crypto.randomUUID().replaceAll("-", "")}`, tool, input));
      return api.lastResult(await nextTurn());
    },
    say: (text: string) => stream(api.say(text)),
    /** Ends every wait for the client with this error. */
    fail: (error: unknown) => arrivals.listenerCount("error") > 0 && arrivals.emit("error", error),
  };
}
