import type { Consumer } from "@nats-io/jetstream";
import type { NatsConnection } from "@nats-io/transport-node";
import { z } from "zod";
import { InputError } from "../../base/errors.js";
import { counted } from "../../base/text.js";
import type { Scribe } from "../../sensor/scribe.js";
import { BEAT } from "../messages.js";
import type { Session } from "../nats/link.js";
import { answer, answerSensors, ask, askSensor, fetchModel, fromJson, toJson } from "../nats/requests.js";
import { MOST_MODEL_BYTES, PIECE } from "../nats/shapes.js";
import { toHub, toOperator } from "../nats/subjects.js";
import { type Directive, isFor, SIGNED, type Signed } from "../roll-out/directive.js";
import type { RollOutResult, SensorSummary } from "../roll-out/operator.js";
import { Campaigns } from "./campaigns.js";
import { Intake } from "./intake.js";
import type { Members } from "./members.js";
import type { RollOuts } from "./roll-outs.js";
import type { FleetTraffic } from "./traffic.js";

const HELLO_MS = 2000;
const PAGE = 300;
/** Past this many, sensors hear of a roll-out with their next heartbeat, which spreads the downloads. */
const MOST_CALLED = 50;

interface HubParts {
  readonly scribe: Scribe;
  readonly members: Members;
  readonly traffic: FleetTraffic;
  readonly rollOuts: RollOuts;
}

/** All that the hub hears and answers on NATS, from sensors and from operators. */
export class Exchange implements Session {
  readonly #intake: Intake;
  #consumer: Consumer | undefined;

  constructor(private readonly parts: HubParts) {
    const campaigns = new Campaigns(parts.scribe, parts.members);
    this.#intake = new Intake(parts.scribe, (incident) => campaigns.consider(incident));
  }

  async start(connection: NatsConnection): Promise<void> {
    if (await ask(connection, toHub("hello"), Buffer.of(), HELLO_MS).catch(() => undefined)) {
      throw new InputError("Another hub is running on this NATS server. A fleet has one: stop it first.");
    }
    answer(connection, toHub("hello"), () => Buffer.of());
    this.#answerOperators(connection);
    this.#consumer = await this.#intake.open(connection);
    this.#answerSensors(connection);
  }

  run(connection: NatsConnection): Promise<void> {
    return this.#intake.run(connection, this.#consumer as Consumer);
  }

  #answerSensors(connection: NatsConnection): void {
    const { members, traffic, rollOuts } = this.parts;
    answerSensors(connection, "hub", "beat", (sensor, data) => {
      const beat = fromJson(BEAT, data);
      members.hear(sensor, beat);
      traffic.add(sensor, beat.traffic);
      return toJson(rollOuts.after(beat.serial, sensor));
    });
    answerSensors(connection, "hub", "model", (sensor, data) => {
      const { digest, offset } = fromJson(PIECE, data);
      return rollOuts.piece(sensor, digest, offset);
    });
  }

  #answerOperators(connection: NatsConnection): void {
    answer(connection, toHub("direct"), async (data) => toJson(await this.#direct(connection, fromJson(SIGNED, data))));
    answer(connection, toHub("sensors"), (data) => toJson(this.#summaries(fromJson(z.int().min(0), data))));
    answer(connection, toHub("forget"), (data) => {
      const name = fromJson(z.string(), data);
      this.parts.members.forget(name);
      return toJson(`The hub no longer expects ${name}. Its incidents stay.`);
    });
  }

  #summaries(offset: number): SensorSummary[] {
    const { members, rollOuts } = this.parts;
    const page = members.list().slice(offset, offset + PAGE);
    return page.map(({ status: { model, problems }, ...member }) => ({
      ...member,
      problems: problems.length,
      model: model && { origin: model.origin, method: model.method, digest: model.digest },
      rolledOut: rollOuts.standing(member.name).at(-1),
    }));
  }

  #concerned(directive: Directive) {
    return this.parts.members.list().filter(({ name }) => isFor(directive, name));
  }

  #check({ sensors, model }: Directive): void {
    const { members, rollOuts } = this.parts;
    for (const name of sensors ?? []) members.checkKnown(name);
    // The empty name stands for a sensor that has yet to join.
    const names = sensors ?? ["", ...members.list().map(({ name }) => name)];
    if (!model && names.every((name) => rollOuts.standing(name).length === 0)) {
      throw new InputError("There is no roll-out to undo.");
    }
  }

  async #direct(connection: NatsConnection, signed: Signed): Promise<RollOutResult> {
    const fetch = (digest: string) =>
      fetchModel(digest, MOST_MODEL_BYTES, (request) => ask(connection, toOperator(digest), request)).catch((error) => {
        throw new Error(
          `The model did not reach the hub (${error.message}). Use the hub's version of greywatch, and roll it out again.`,
        );
      });
    const directive = await this.parts.rollOuts.add(signed, fetch, (opened) => this.#check(opened));
    const { model } = directive;
    const concerned = this.#concerned(directive);
    const awake = concerned.filter(({ isQuiet }) => !isQuiet);
    for (const { name } of awake.slice(0, MOST_CALLED))
      askSensor(connection, name, "hub", "call", Buffer.of()).catch(() => {});
    const what = model ? `Model ${model.slice(0, 12)} is being rolled out to` : "The last roll-out is being undone at";
    this.parts.scribe.notice({ topic: "model", text: `${what} ${counted(concerned.length, "sensor")}.` });
    return { model, sensors: concerned.length, quiet: concerned.length - awake.length };
  }
}
