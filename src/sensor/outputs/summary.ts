import { dirname, resolve } from "node:path";
import { z } from "zod";
import { DAY, wallTime } from "../../base/clock.js";
import { checkFolder, checkOutput } from "../../base/output-file.js";
import { type Scribe, WAIT } from "../scribe.js";
import { duration } from "../setting-kinds.js";
import { causeOf } from "./output.js";
import { type Figures, figuresAfter, type Mark, summaryText } from "./summary-figures.js";

const CHECK_SECONDS = 60;
const PART = "summary";
/** Periods are counted from a Monday, so that a weekly summary comes on one. */
const FIRST_MONDAY = 4 * DAY;

const SCHEDULE = z.strictObject({
  every: duration.pipe(z.number().min(3600, "Give an hour or more.")).default(DAY).describe("The length of a period."),
  at: z
    .string()
    .regex(/^([01]?\d|2[0-3]):[0-5]\d$/, "Give a time of day such as 08:00.")
    .default("08:00")
    .describe("The local time of day at which a period ends."),
  file: z
    .union([z.string().min(1), z.literal(false)])
    .default("summary.html")
    .describe("The page of the latest summary, from the state folder; or false."),
});

/** A union's own message would hide which key is wrong. */
const scheduleFault: z.core.$ZodErrorMap = ({ errors }) => {
  const [{ path, message }] = (errors as z.core.$ZodIssue[][])[1];
  return [...path.map(String), message].join(": ");
};

export const SUMMARY_SETTINGS = z
  .preprocess((given) => (given === true ? {} : given), z.union([z.literal(false), SCHEDULE], { error: scheduleFault }))
  .prefault({})
  .describe("A regular notice of what happened, or false.");

type Schedule = z.infer<typeof SCHEDULE>;

/** The wall clock's time at the mark only says whether a period has ended. */
type Start = Mark & { readonly wall: number };

function periodOf(wall: number, { every, at }: Schedule): number {
  const [hours, minutes] = at.split(":").map(Number);
  const local = wall - 60 * new Date(wall * 1000).getTimezoneOffset();
  return Math.floor((local - FIRST_MONDAY - 3600 * hours - 60 * minutes) / every);
}

/** Throws why its page could not be written. The state folder itself need not be there yet. */
export async function rehearseSummary(schedule: Schedule | false, stateFolder: string): Promise<void> {
  if (schedule === false || schedule.file === false) return;
  const path = resolve(stateFolder, schedule.file);
  if (dirname(path) === resolve(stateFolder)) return;
  await checkOutput(path, []);
  await checkFolder(dirname(path), path);
}

/** Tells what happened since it last did. */
export class Summaries {
  readonly #timer = setInterval(() => this.#check(), 1000 * CHECK_SECONDS).unref();
  #start: Start;

  constructor(
    public schedule: Schedule | false,
    private readonly scribe: Scribe,
    private readonly sensor: string,
  ) {
    const stored = scribe.store.memory.get<Start>(PART);
    this.#start = stored ?? this.#now();
    if (!stored) this.#save();
  }

  close(): void {
    clearInterval(this.#timer);
    this.#save();
  }

  #now(): Start {
    const { time, incidents } = this.scribe.store;
    return { running: time.now, incident: incidents.lastNumber, wall: wallTime() };
  }

  #save(): void {
    const [{ memory, time }, start] = [this.scribe.store, this.#start];
    const write = () => {
      memory.set(PART, start);
      time.save();
    };
    this.scribe.write(write, WAIT.routine, PART);
  }

  /** The wall clock chooses the moment, but however it jumps or sticks, running time bounds the gap on both sides. */
  #isDue(schedule: Schedule): boolean {
    const periods = (this.scribe.store.time.now - this.#start.running) / schedule.every;
    const hasEnded = periodOf(wallTime(), schedule) !== periodOf(this.#start.wall, schedule);
    return periods >= (hasEnded ? 1 / 4 : 3 / 2);
  }

  async #check(): Promise<void> {
    const { schedule, scribe } = this;
    if (schedule === false || schedule.file === false) scribe.health.forget(PART);
    try {
      if (!schedule || !this.#isDue(schedule) || !scribe.flush()) return;
      const mark = this.#start;
      const figures = figuresAfter(scribe.store, mark);
      this.#start = this.#now();
      // Both go in one transaction, so a crash neither loses nor repeats a summary.
      this.#save();
      scribe.notice({ topic: "summary", text: summaryText(figures), details: figures });
      if (schedule.file) await this.#writePage(schedule.file, mark, figures);
      scribe.health.recover(PART);
    } catch (error) {
      scribe.health.fail(PART, `${causeOf(error)}.`);
    }
  }

  async #writePage(file: string, mark: Mark, figures: Figures): Promise<void> {
    const { writeSummaryPage } = await import("./summary-page.js");
    const { store } = this.scribe;
    await writeSummaryPage(resolve(store.folder, file), this.sensor, store, mark, figures);
  }
}
