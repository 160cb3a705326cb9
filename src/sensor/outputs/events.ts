// News as machines read it (EVE) and as people do.

import { printable } from "../../base/text.js";
import { INCIDENT_CLASSES, type Severity } from "../../detect/classes.js";
import { eveTime, toEve } from "../../detect/eve.js";
import { spellParty } from "../../detect/words.js";
import { describeResponse } from "../block/wording.js";
import { NOTICE_TITLES } from "../notice-titles.js";
import type { IncidentRecord, News, NoticeRecord } from "../records.js";
import { causeOf, Refusal } from "./output.js";
import { isTest } from "./test-alert.js";

type Change = Extract<News, { kind: "incident" }>["change"];

/** A rule for a real class of attack never matches a test. */
const TEST_SIGNATURE = {
  signature_id: 9_100_000,
  signature: "greywatch: Test alert",
  category: "Not Suspicious Traffic",
};

const CHANGE_WORDS = { open: "", update: "Update: ", close: "Ended: " };

/** An incident as an EVE `alert`. `host` is Suricata's field for the sensor's name. */
export function eveOf(record: IncidentRecord, host?: string, change?: Change) {
  const { response, review, input, suspectDevice, victimDevice } = record;
  const { greywatch, ...event } = toEve(record, response?.outcome === "blocked" ? "blocked" : "allowed");
  const test = isTest(record) || undefined;
  return {
    ...event,
    alert: { ...event.alert, ...(test && TEST_SIGNATURE) },
    host: record.sensor || host,
    greywatch: { ...greywatch, change, review, response, input, suspectDevice, victimDevice, test },
  };
}

/** A type of its own, with no `alert` and no addresses, so that nothing counts it as an attack. */
function eveOfNotice({ sensor, time, ...notice }: NoticeRecord, host: string) {
  return { timestamp: eveTime(time), event_type: "greywatch_notice", host: sensor || host, greywatch: notice };
}

export interface Message {
  readonly kind: "alert" | "notice";
  /** An incident's class, "test", or a notice's topic. */
  readonly topic: string;
  readonly id: string;
  readonly sensor: string;
  readonly time: number;
  readonly severity?: Severity;
  /** Holds addresses, but no name from the wire. */
  readonly title: string;
  /** One line. */
  readonly text: string;
  readonly event: ReturnType<typeof eveOf> | ReturnType<typeof eveOfNotice>;
}

function alertMessage(incident: IncidentRecord, change: Change, host: string): Message {
  const { id, sensor, severity, suspect, victim, reasons, response } = incident;
  const what = CHANGE_WORDS[change] + (isTest(incident) ? "Test alert" : INCIDENT_CLASSES[incident.class].title);
  const parties = `from ${spellParty(suspect, false)}${victim ? ` to ${spellParty(victim, true)}` : ""}`;
  const why = reasons[0]?.replace(/[^.]$/, "$&.");
  const done = response && response.outcome !== "notified" ? [describeResponse(response)] : [];
  return {
    kind: "alert",
    topic: isTest(incident) ? "test" : incident.class,
    id,
    sensor: sensor || host,
    time: change === "open" ? incident.firstSeen : incident.lastSeen,
    severity,
    title: `${what} from ${suspect.address}`,
    text: printable([`${what} ${parties}.`, why, ...done].filter(Boolean).join(" ")),
    event: eveOf(incident, host, change),
  };
}

function noticeMessage(notice: NoticeRecord, host: string): Message {
  const { topic, id, sensor, time, severity, text } = notice;
  const [title, event] = [NOTICE_TITLES[topic] ?? topic, eveOfNotice(notice, host)];
  return { kind: "notice", topic, id, sensor: sensor || host, time, severity, title, text: printable(text), event };
}

/** For the news that `wanting` lets through. `host` is this sensor's name. */
export function messageOf(news: News, host: string): Message {
  try {
    if (news.kind === "incident") return alertMessage(news.incident, news.change, host);
    return noticeMessage((news as { notice: NoticeRecord }).notice, host);
  } catch (error) {
    // A hub may hold a class from a newer sensor, and a record may bear a time beyond any date.
    throw new Refusal(`A record cannot be put in words: ${causeOf(error)}`, 1);
  }
}

/** Whatever is not printable ASCII becomes an escape, as JSON spells it. */
export const asAscii = (text: string) =>
  text.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** JSON that is one line to every reader, in every encoding, and does nothing to a terminal. */
export const jsonLine = (value: unknown) =>
  asAscii(JSON.stringify(value, (_, each) => (typeof each === "string" ? each.toWellFormed() : each)));
