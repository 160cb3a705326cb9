import { sha256Hex } from "../base/sha256.js";
import { type ClassAdvice, DEFAULT_CLASS_ADVICE } from "./class-advice.js";
import { INCIDENT_CLASSES, type Severity } from "./classes.js";
import type { Finding } from "./detector.js";
import { Recent } from "./recent.js";

/** One attack, as a person would count it. */
export interface Incident extends Omit<Finding, "subject"> {
  /** The same traffic gives the same id. */
  readonly id: string;
  /** 1 when it opens, and one more for each change. */
  readonly revision: number;
  readonly severity: Severity;
  readonly flows: number;
  readonly packets: number;
  readonly bytes: number;
  readonly advice: readonly string[];
}

export interface IncidentOptions {
  /** Called when an incident opens, with `revision` 1, and at each change, with the source that showed it. */
  onChange?: (incident: Incident, source: string) => void;
  /** Called once for each incident, with its final state. */
  onClose?: (incident: Incident) => void;
  advice?: ClassAdvice;
  /** A suspect outside the network is a step less severe, except in a flood. */
  isHome?: (address: string) => boolean;
}

const LEAST_QUIET = 2 * 3600;

/** Seconds of quiet that end an incident. A command channel may rest for longer. */
export const quietSeconds = (name: Finding["class"]) =>
  name === "beacon" || name === "unknown" ? 24 * 3600 : LEAST_QUIET;

const MOST_OPEN = 10_000;
const MOST_LAPSED = 1024;

const keyOf = ({ class: name, subject, suspect, victim }: Finding) =>
  `${name} ${subject ?? `${suspect.address} ${victim?.address}`}`;

const idOf = (key: string, { firstSeen }: Finding) => sha256Hex([`${key} ${firstSeen}`]).slice(0, 16);

/** Joins findings into incidents, by class, subject and time. */
export class Incidents {
  /** The one that changed longest ago comes first. */
  readonly #open = new Map<string, Incident>();
  /** By id, those that `age` closed. A record that comes hours late takes its incident up again. */
  readonly #lapsed = new Recent<string, Incident>(MOST_LAPSED);
  readonly #changedAt = new WeakMap<Incident, number>();
  readonly #options: IncidentOptions;
  #age = 0;

  constructor(options: IncidentOptions = {}) {
    this.#options = options;
  }

  get open(): Incident[] {
    return [...this.#open.values()];
  }

  add(finding: Finding, source = ""): void {
    const key = keyOf(finding);
    this.#closeIfQuiet(key, finding.firstSeen, finding.lastSeen);
    const incident = this.#revise(key, finding, this.#open.get(key) ?? this.#lapsed.get(idOf(key, finding)));
    this.#changedAt.set(incident, this.#age);
    this.#open.delete(key);
    this.#open.set(key, incident);
    this.#options.onChange?.(incident, source);
    if (this.#open.size > MOST_OPEN) this.#closeIfQuiet(this.#open.keys().next().value as string);
  }

  /** Closes the incidents that have been quiet for long enough by this time of the traffic; without one, all. */
  close(time?: number): void {
    for (const key of this.#open.keys()) this.#closeIfQuiet(key, time);
  }

  /** Lets seconds pass, and closes what has not changed for long enough. No clock is read, so none can mislead. */
  age(seconds: number): void {
    this.#age += seconds;
    for (const [key, incident] of this.#open) {
      const quiet = this.#age - (this.#changedAt.get(incident) as number);
      if (quiet <= LEAST_QUIET) return;
      if (quiet <= quietSeconds(incident.class)) continue;
      this.#lapsed.set(incident.id, incident);
      this.#closeIfQuiet(key);
    }
  }

  /** Quiet is the gap to a span of time, which lies before the incident if the clock was set back. */
  #closeIfQuiet(key: string, from = Number.POSITIVE_INFINITY, to = Number.POSITIVE_INFINITY): void {
    const incident = this.#open.get(key);
    if (!incident || Math.max(from - incident.lastSeen, incident.firstSeen - to) <= quietSeconds(incident.class))
      return;
    this.#open.delete(key);
    this.#options.onClose?.(incident);
  }

  #revise(key: string, finding: Finding, earlier: Incident | undefined): Incident {
    const { subject: _, ...latest } = finding;
    return {
      ...latest,
      id: earlier?.id ?? idOf(key, finding),
      revision: (earlier?.revision ?? 0) + 1,
      severity: this.#severityOf(finding),
      firstSeen: Math.min(finding.firstSeen, earlier?.firstSeen ?? finding.firstSeen),
      lastSeen: Math.max(finding.lastSeen, earlier?.lastSeen ?? finding.lastSeen),
      score: Math.max(finding.score, earlier?.score ?? 0),
      flows: (finding.flows ?? 0) + (earlier?.flows ?? 0),
      packets: (finding.packets ?? 0) + (earlier?.packets ?? 0),
      bytes: (finding.bytes ?? 0) + (earlier?.bytes ?? 0),
      advice: (this.#options.advice ?? DEFAULT_CLASS_ADVICE)[finding.class],
    };
  }

  #severityOf({ class: name, suspect, inDoubt }: Finding): Severity {
    if (inDoubt) return 3;
    const isOutsider =
      name !== "flood" && !name.startsWith("rpl-") && this.#options.isHome?.(suspect.address) === false;
    return Math.min(3, INCIDENT_CLASSES[name].severity + +isOutsider) as Severity;
  }
}
