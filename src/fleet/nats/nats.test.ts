import { execFileSync } from "node:child_process";
import { jetstreamManager } from "@nats-io/jetstream";
import { headers, nkeys } from "@nats-io/transport-node";
import fc from "fast-check";
import { beforeAll, expect, it, vi } from "vitest";
import { aLog, connectAs, eventually, serverFor } from "../../../test/support/fleet.js";
import { describeNeeding } from "../../../test/support/needs.js";
import { scratchFolder } from "../../../test/support/scratch.js";
import { refusal } from "../../../test/support/tables.js";
import { Health } from "../../sensor/health.js";
import { Intake, NEWS_STREAM } from "../hub/intake.js";
import { SecondStage } from "../offload/second-stage.js";
import { Link } from "./link.js";
import { answerParty, askSensor, isUnheard } from "./requests.js";
import { natsServer } from "./server-address.js";
import { managerOf } from "./streams.js";
import { fromSensor, senderOf, toHub, toOperator, toSensor } from "./subjects.js";

const scratch = scratchFolder();
const connects = async (access) => (await (await natsServer(access, "test")).connect()).close();

it("any name is one token of a subject, and no other spelling is that name", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", minLength: 1, maxLength: 12 }), (name) => {
      expect(fromSensor(name, "hub", "news")).toMatch(/^greywatch\.hub\.[\w%-]+\.news$/);
      expect(senderOf(fromSensor(name, "hub", "news"))).toBe(name);
    }),
    { seed: 1 },
  );
  expect(["%67ate", "gate%", "a%2eb"].map((token) => senderOf(`greywatch.hub.${token}.news`))).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

it.each([
  "http://me:s3cret@here",
  "nats://me:s3/cret@here",
  "nats://me:s3cret%zz@here",
  "nats://me:s3cret@here:99999",
  "nats://me:12#s3cret@here",
])("refuses %s without quoting it", async (nats) =>
  expect(await refusal(natsServer({ nats }, "test"))).toMatch(/^Cannot read the NATS URL(?!.*cret)/),
);

describeNeeding(["nats-server"], "the sample configuration", () => {
  const server = serverFor(scratch("server"), ["north", "south"]);

  /** Runs `act` as the sensor north, and gives the subjects of what reached the hub's account, the workers' and south's. */
  async function reached(act) {
    await using hub = await connectAs(server, "hub");
    await using worker = await connectAs(server, "scorer");
    await using south = await connectAs(server, "south");
    await using north = await connectAs(server, "north");
    await new Intake().open(hub);
    const heard = [];
    const listeners = [hub, worker, south];
    for (const listener of listeners) {
      listener.subscribe(">", { callback: (_, { subject }) => void heard.push(subject) });
      await listener.flush();
    }
    await act(north);
    // The stream answers in order, so all that came before has been dealt with.
    await north.request(fromSensor("north", "hub", "news"), "[]", { timeout: 60_000 });
    for (const listener of listeners) await listener.flush();
    return [...new Set(heard.filter((subject) => !subject.startsWith("_R_.")))];
  }

  const NOT_ITS_OWN = [
    fromSensor("south", "hub", "news"),
    fromSensor("south", "hub", "beat"),
    fromSensor("south", "workers", "flows"),
    toSensor("south", "hub", "order"),
    toHub("direct"),
    "greywatch.jobs.any",
    "$O.greywatch-models.C.any",
    `$JS.API.STREAM.PURGE.${NEWS_STREAM}`,
  ];

  it("lets a sensor publish as itself, and as nobody else, nor to the object store or JetStream's API", async () => {
    const own = [
      fromSensor("north", "hub", "beat"),
      fromSensor("north", "workers", "flows"),
      fromSensor("north", "hub", "news"),
    ];
    const heard = await reached((north) => {
      for (const subject of [...NOT_ITS_OWN, ...own]) north.publish(subject, "[]");
    });
    expect(heard.sort()).toEqual(own.sort());
  });

  it("carries from each role to each other only what their work needs", async () => {
    const ROLES = ["hub", "operator", "scorer", "worker", "researcher", "north"];
    const SUBJECTS = {
      news: fromSensor("north", "hub", "news"),
      flows: fromSensor("north", "workers", "flows"),
      order: toSensor("north", "hub", "order"),
      "model request": toSensor("north", "workers", "model"),
      "stored model": "$O.greywatch-models.C.any",
      "roll-out": toHub("direct"),
      "roll-out's model": toOperator("any"),
      job: "greywatch.jobs.any",
    };
    const connections = await Promise.all(ROLES.map((role) => connectAs(server, role)));
    const heard = {};
    for (const [place, connection] of connections.entries()) {
      const note = (_, message) => {
        const [sender, what] = message.json();
        if (sender !== ROLES[place])
          heard[`${sender} > ${ROLES[place]}`] = [heard[`${sender} > ${ROLES[place]}`] ?? [], what].flat();
      };
      for (const subject of Object.values(SUBJECTS)) connection.subscribe(subject, { callback: note });
      await connection.flush();
    }
    for (const [place, connection] of connections.entries()) {
      for (const [what, subject] of Object.entries(SUBJECTS))
        connection.publish(subject, JSON.stringify([ROLES[place], what]));
      await connection.flush();
    }
    for (const connection of connections) await connection.drain();
    expect(heard).toEqual({
      "north > hub": ["news"],
      "north > scorer": ["flows"],
      "hub > north": ["order"],
      "scorer > north": ["model request"],
      "operator > hub": ["roll-out"],
      "hub > operator": ["roll-out's model"],
      "researcher > worker": Object.keys(SUBJECTS),
      "worker > researcher": Object.keys(SUBJECTS),
    });
  });

  it("shows the hub's and the scorers' streams to no other role", async () => {
    await using hub = await connectAs(server, "hub");
    await using scorer = await connectAs(server, "scorer");
    await using researcher = await connectAs(server, "researcher");
    await using operator = await connectAs(server, "operator");
    await new Intake().open(hub);
    await new SecondStage(1, aLog()).start(scorer);
    const streamsOf = async (connection) => (await managerOf(connection)).streams.names().next();
    expect(await Promise.all([hub, scorer, researcher].map(streamsOf))).toEqual([
      [NEWS_STREAM],
      ["OBJ_greywatch-models"],
      [],
    ]);
    expect(await refusal(streamsOf(operator))).toMatch(/has no JetStream/);
  });

  it("keeps a sensor's reply subjects in its own account", async () => {
    const own = fromSensor("north", "hub", "news");
    const heard = await reached((north) => {
      for (const reply of NOT_ITS_OWN) north.publish(own, "[]", { reply });
    });
    expect(heard).toEqual([own]);
  });

  it("lets no header of a sensor remove or suppress another's news", async () => {
    await using hub = await connectAs(server, "hub");
    await using north = await connectAs(server, "north");
    await using south = await connectAs(server, "south");
    await new Intake().open(hub);
    const send = async (sensor, name, header?, value?) => {
      const given = headers();
      if (header) given.set(header, value);
      return (await sensor.request(fromSensor(name, "hub", "news"), "[]", { headers: given, timeout: 60_000 })).json();
    };
    const first = await send(south, "south");
    expect((await send(north, "north", "Nats-Rollup", "all")).error.description).toMatch(/rollup not permitted/);
    await send(north, "north", "Nats-Msg-Id", "south 2");
    expect((await send(south, "south")).duplicate).toBeUndefined();
    for (let full = false; !full; ) full = !!(await send(north, "north")).error;
    expect((await send(south, "south")).error).toBeUndefined();
    const { streams } = await jetstreamManager(hub);
    expect((await streams.getMessage(NEWS_STREAM, { seq: first.seq })).subject).toContain("south");
    await streams.purge(NEWS_STREAM);
  });

  it("shows a sensor nothing of another, and lets only the hub give it orders", async () => {
    await using hub = await connectAs(server, "hub");
    await using worker = await connectAs(server, "scorer");
    await using north = await connectAs(server, "north");
    await using south = await connectAs(server, "south");
    const overheard = north.subscribe(">");
    answerParty(south, "south", "hub", "order", () => Buffer.from("Done."));
    await Promise.all([north.flush(), south.flush()]);
    expect(String(await askSensor(hub, "south", "hub", "order", Buffer.of()))).toBe("Done.");
    expect(await askSensor(worker, "south", "hub", "order", Buffer.of()).catch(isUnheard)).toBe(true);
    await north.flush();
    expect(overheard.getReceived()).toBe(0);
  });

  it("takes the password from the environment, and names none in an error or a log", async () => {
    const url = new URL(server.urlOf("north"));
    const wrong = { nats: `nats://north:s3cret@${url.host}` };
    expect(await refusal(connects(wrong))).toBe(
      `nats://${url.host} refused the credentials. Check the user and the password, or --nats-creds.`,
    );
    const log = aLog();
    const link = new Link(await natsServer(wrong, "test"), new Health(log), { start() {} });
    await eventually(() => log.lines).toEqual([expect.stringMatching(/^(?!.*s3cret).*refused the credentials/)]);
    await link.close();
    vi.stubEnv("NATS_PASSWORD", url.password);
    await connects({ nats: `nats://north@${url.host}` }).finally(() => vi.unstubAllEnvs());
  });

  it("sends nothing to a server without TLS when TLS was asked for", async () => {
    expect(await refusal(connects({ nats: server.urlOf("north").replace("nats:", "tls:") }))).toMatch(/offers no TLS/);
  });
});

describeNeeding(["nats-server", "openssl"], "a server with TLS and an NKey", () => {
  const [certificate, key, user] = [scratch("server.crt"), scratch("server.key"), nkeys.createUser()];
  beforeAll(() => {
    const request =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", certificate], { stdio: "pipe" });
  });
  const server = serverFor(
    scratch("secure"),
    ["north"],
    (text) =>
      `${text.replace(/\{ user: "north".*?\}/, `{ nkey: ${user.getPublicKey()} }`)}
     tls { cert_file: "${certificate}", key_file: "${key}", ca_file: "${certificate}", verify: true }`,
  );
  const files = {
    natsCa: certificate,
    natsCert: certificate,
    natsKey: key,
    natsCreds: scratch("north.nk", user.getSeed()),
  };

  it("lets in a client with the right files, and no other", async () => {
    const nats = `tls://127.0.0.1:${server.port}`;
    await connects({ nats, ...files });
    await expect(connects({ nats, ...files, natsCa: undefined })).rejects.toThrow(/self-signed.*Check --nats-ca/);
    await expect(connects({ nats, ...files, natsCert: undefined, natsKey: undefined })).rejects.toThrow(/Cannot reach/);
    expect(await refusal(connects({ nats, ...files, natsCreds: undefined }))).toMatch(/refused the credentials/);
    expect(await refusal(connects({ nats, ...files, natsCreds: key }))).toMatch(/server.key holds no NKey seed/);
  });
});
