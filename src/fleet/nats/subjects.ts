// Who may use which subject is set in deploy/nats-server.conf. A sensor is known only by its place in a subject.

/** Those whom a sensor talks with. */
export type Party = "hub" | "workers";

export const ANY = Symbol("any sensor");

/** A name as one token of a subject, which holds no dot, space or wildcard. */
const tokenOf = (name: string) =>
  name.replace(/[^\w-]+/g, (run) => Buffer.from(run).toString("hex").toUpperCase().replace(/../g, "%$&"));

export const fromSensor = (sensor: string | typeof ANY, to: Party, topic: string) =>
  `greywatch.${to}.${sensor === ANY ? "*" : tokenOf(sensor)}.${topic}`;

export const toSensor = (sensor: string, from: Party, topic: string) =>
  `greywatch.sensor.${tokenOf(sensor)}.${from}.${topic}`;

const NAME = /^\P{Cc}{1,128}$/u;

/** The sensor in a subject that `fromSensor` made. No other spelling of a name counts as that name. */
export function senderOf(subject: string): string | undefined {
  const token = subject.split(".")[2];
  try {
    const name = decodeURIComponent(token);
    return NAME.test(name) && tokenOf(name) === token ? name : undefined;
  } catch {
    return undefined;
  }
}

/** What an operator asks of the hub. */
export const toHub = (topic: string) => `greywatch.operator.${topic}`;

/** Where the hub fetches a model from the operator who is rolling it out. */
export const toOperator = (digest: string) => `greywatch.roll-out.${digest}`;

export const ROLL_CALL = "greywatch.roll-call";

/** Only a worker with the very same code gives the same scores. */
export const jobsOf = (build: string) => `greywatch.jobs.${build}`;

export const toComparison = (id: string) => `greywatch.comparison.${id}`;
