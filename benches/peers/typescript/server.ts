// The official TypeScript SDK's stateless McpServer, with JSON replies in both eras.
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { localhostHostValidation, NodeStreamableHTTPServerTransport, toNodeHandler } from "@modelcontextprotocol/node";
import {
  type CallToolResult,
  createMcpHandler,
  fromJsonSchema,
  type JsonSchemaType,
  McpServer,
  type ToolAnnotations,
} from "@modelcontextprotocol/server";
import { getProfile, type ProfileArguments } from "./profile.ts";
import { variable } from "./settings.ts";

interface Definition {
  name: string;
  title: string;
  description: string;
  annotations: ToolAnnotations;
  inputSchema: JsonSchemaType;
  outputSchema: JsonSchemaType;
}

async function profileResult(input: ProfileArguments): Promise<CallToolResult> {
  const profile = await getProfile(input);
  return { content: [{ type: "text", text: JSON.stringify(profile) }], structuredContent: { ...profile } };
}

function onlyListed(): CallToolResult {
  return { content: [{ type: "text", text: "This tool is only listed." }], isError: true };
}

// The SDK wants a new server for each request, so the schemas are compiled once, out here.
const definitions: Definition[] = JSON.parse(readFileSync(variable("TOOLS_FILE"), "utf8"));
const tools = definitions.map(({ name, inputSchema, outputSchema, ...rest }) => ({
  name,
  config: {
    ...rest,
    inputSchema: fromJsonSchema<ProfileArguments>(inputSchema),
    outputSchema: fromJsonSchema(outputSchema),
  },
  run: name === "hubid_get_profile" ? profileResult : onlyListed,
}));

function buildServer(): McpServer {
  const server = new McpServer({ name: "typescript", version: "0.0.0" });
  for (const { name, config, run } of tools) server.registerTool(name, config, run);
  return server;
}

const serveModern = toNodeHandler(createMcpHandler(buildServer, { legacy: "reject" }));

// createMcpHandler's own fallback would answer this era with an event stream.
async function serveHandshake(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const server = buildServer();
  const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
  response.on("close", () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
}

const validateHost = localhostHostValidation();

createServer((request, response) => {
  if (!validateHost(request, response)) return;
  const serve = request.headers["mcp-protocol-version"] === "2026-07-28" ? serveModern : serveHandshake;
  serve(request, response).catch((error: unknown) => {
    console.error(error);
    response.destroy();
  });
}).listen(Number(variable("PORT")), "127.0.0.1");
