// The second tap of a pair decides nothing, whatever an operator has done to the templates and the stylesheet.

import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, describe, test } from "node:test";
import { App } from "../support/app.ts";
import { button, newTab, sees, tapThrough } from "../support/browser.ts";
import { RELEASED_TEMPLATES, startDemo } from "../support/demo.ts";
import { signInAt } from "../support/member.ts";

const bare = await mkdtemp(path.join(tmpdir(), "hub-mcp-templates-"));
after(() => rm(bare, { recursive: true }));
await writeFile(path.join(bare, "style.css"), "*, ::after { animation: none !important; content: none !important }");
await writeFile(
  path.join(bare, "layout.html"),
  '<link rel="stylesheet" href="/style.css"><button>Sign out</button>{% block content %}{% endblock %}',
);

for (const [name, templates_dir] of Object.entries({ "built-in": "", "0.1.0's": RELEASED_TEMPLATES, bare })) {
  describe(`with ${name} templates`, () => {
    test("a double tap on Review sends nothing", async () => {
      const demo = await startDemo({ templates_dir });
      const app = await App.register(demo);
      const page = await newTab({ hasTouch: true, viewport: { width: 360, height: 640 } });
      const send = await app.send(await app.connect(page, { sendVen: true }), 60, "Lantern oil");
      await signInAt(page, `${demo.url}/connections`);
      const approve = button(page, /^Send 60.00 Ven/).first();
      await tapThrough(page, page.getByRole("link", { name: "Review" }), approve);
      assert.match(await send.again(), /pending_approval/);
      await approve.tap();
      await sees(page, "The Ven has left your wallet");
    });

    test("a double click on Revoke ends one connection", async () => {
      const demo = await startDemo({ templates_dir });
      const app = await App.register(demo);
      const page = await newTab();
      const kept = await app.connect(page);
      await app.connect(page);
      await signInAt(page, `${demo.url}/connections`);
      const revoke = button(page, "Revoke access").first();
      await tapThrough(page, revoke, revoke);
      await revoke.click({ trial: true });
      assert.match(await app.profile(kept), /Quillwhistle/);
    });
  });
}
