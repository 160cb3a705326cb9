import { execFile, execFileSync } from "node:child_process";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { MAIN } from "../../test/support/command.js";
import { aDesk, served } from "../../test/support/desk.js";
import { describeNeeding } from "../../test/support/needs.js";
import { scratchFolder } from "../../test/support/scratch.js";
import { InputError } from "../base/errors.js";
import { PAGE_SETTINGS } from "../sensor/page-settings.js";
import { identityFor } from "./certificate.js";
import { askForLink, sendOrder } from "./client.js";

const scratch = scratchFolder();
const modeOf = (...path) => statSync(join(...path)).mode & 0o777;
const link = (...args) => promisify(execFile)(process.execPath, [MAIN, "link", ...args]).catch((error) => error);

describe("serve", () => {
  it("listens on loopback, also when only a port is given", async () => {
    expect(PAGE_SETTINGS.parse({}).listen).toEqual({ host: "127.0.0.1", port: 8470 });
    await using page = await served(aDesk(scratch("loopback")));
    expect(page.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  });

  it("makes a private token on the first run, and keeps it", async () => {
    const desk = aDesk(scratch("token"));
    const first = await served(desk);
    await first.close();
    await using second = await served(desk);
    expect([first.isFirstRun, second.isFirstRun]).toEqual([true, false]);
    expect(second.link).toBe(`${second.url}#token=${first.token}`);
    expect(Buffer.from(first.token, "base64url")).toHaveLength(32);
    expect(modeOf(scratch("token"), "token")).toBe(0o600);
  });

  it("refuses an empty token file, which would open the API to all", async () => {
    const desk = aDesk(scratch("empty"));
    scratch("empty/token", "\n");
    await expect(served(desk)).rejects.toThrow(/holds no token.*Remove it/);
  });

  it("names a port that is in use, and leaves the first run for later", async () => {
    await using first = await served(aDesk(scratch("one")));
    const failure = await served(aDesk(scratch("two")), { listen: new URL(first.url).port }).catch((error) => error);
    expect(failure).toBeInstanceOf(InputError);
    expect(failure.message).toMatch(/127\.0\.0\.1:\d+: another program is using that port.*--listen/);
    expect(existsSync(scratch("two/token"))).toBe(false);
  });
});

describe("commands", () => {
  it.each(["short", "long".repeat(40)])("reach the running process, whatever the folder's length", async (name) => {
    const desk = aDesk(scratch(name));
    scratch(`${name}/control`, "left by a killed process");
    expect(await sendOrder(scratch(name), { do: "reload" })).toBeUndefined();
    const page = await served(desk);
    expect(modeOf(scratch(name), "control")).toBe(0o600);
    expect(await sendOrder(scratch(name), { do: "lift", block: "b1" })).toBe("Done.");
    await expect(sendOrder(scratch(name), { do: "roll-back" })).rejects.toBeInstanceOf(InputError);
    await expect(sendOrder(scratch(name), { do: "lift" })).rejects.toThrow(/order\.block/);
    expect(desk.orders).toEqual([{ do: "lift", block: "b1" }]);
    await page.close();
    expect(await sendOrder(scratch(name), { do: "reload" })).toBeUndefined();
  });

  it("link prints the link again, and renews the token with or without a running sensor", async () => {
    const state = ["--state", scratch("link")];
    const page = await served(aDesk(scratch("link")));
    expect((await link(...state)).stdout).toBe(`${page.link}\n`);
    const renewed = (await link(...state, "--renew")).stdout.trim().split("#token=")[1];
    expect(readFileSync(scratch("link/token"), "utf8")).toBe(`${renewed}\n`);
    expect((await page.ask("api/status")).status).toBe(401);
    expect((await page.ask("api/status", { headers: { authorization: `Bearer ${renewed}` } })).status).toBe(200);
    await page.close();
    expect(await link(...state)).toMatchObject({ code: 2, stderr: expect.stringMatching(/No sensor or hub/) });
    await link(...state, "--renew");
    expect(existsSync(scratch("link/token"))).toBe(false);
  });
});

describeNeeding(["openssl"], "TLS", () => {
  const statusTrusting = (ca, url) =>
    new Promise((resolve, reject) => {
      get(`${url}healthz`, { ca, agent: false }, (response) => resolve(response.resume().statusCode)).on(
        "error",
        reject,
      );
    });

  it("is on by default off loopback, and only there", async () => {
    aDesk(scratch("auto"));
    const has = async (tls, address) =>
      Boolean(await identityFor(tls, address, ["localhost"], { folder: scratch("auto") }));
    expect([await has("auto", "127.0.0.1"), await has("auto", "::1")]).toEqual([false, false]);
    expect([await has("auto", "0.0.0.0"), await has("auto", "192.168.1.1")]).toEqual([true, true]);
    expect(await has(false, "0.0.0.0")).toBe(false);
  });

  it("makes a certificate that a client can pin, and keeps it until the names change", async () => {
    const desk = aDesk(scratch("own"));
    const fingerprints = [];
    for (const hosts of [[], [], ["gateway.lan"]]) {
      await using page = await served(desk, { tls: true, hosts });
      expect(await statusTrusting(readFileSync(scratch("own/page.pem")), page.url)).toBe(200);
      fingerprints.push((await askForLink(scratch("own"), "show")).fingerprint);
    }
    expect(fingerprints.map((one) => one === fingerprints[0])).toEqual([true, true, false]);
    expect(modeOf(scratch("own/page.pem"))).toBe(0o600);
  });

  it("takes the operator's certificate, and names files that are none", async () => {
    const tls = { certificate: scratch("cert.pem"), key: scratch("key.pem") };
    const request = "req -x509 -newkey ed25519 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1".split(" ");
    execFileSync("openssl", [...request, "-out", tls.certificate, "-keyout", tls.key], { stdio: "ignore" });
    const desk = aDesk(scratch("given"));
    await using page = await served(desk, { tls });
    expect(await statusTrusting(readFileSync(tls.certificate), page.url)).toBe(200);
    writeFileSync(tls.key, "nonsense");
    await expect(served(desk, { tls })).rejects.toThrow(/key\.pem are not a certificate and its unencrypted key/);
  });
});
