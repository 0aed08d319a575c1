import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { after } from "node:test";

/** Serves on a free port until `close`, or until the calling test or file ends. */
export async function listen(handler?: RequestListener) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const close = () => server.close().closeAllConnections();
  after(close);
  return { port, url: `http://127.0.0.1:${port}`, close };
}

/** A redirect URI at which a browser finds a page. */
export async function redirectUri(): Promise<string> {
  const { url } = await listen((_, response) => response.setHeader("content-type", "text/html").end("Back at the app"));
  return `${url}/callback`;
}
