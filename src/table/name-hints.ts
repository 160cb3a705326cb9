import { columnKey, nameWords } from "./names.js";

const END = "(src|scr|dst|des|source|dest|destination|orig|resp|client|server|sender|receiver|remote|local)";
const ADDRESS = "(ip(v[46])?(addr|address|host)?|addr|address|mac(addr|address)?|host(name)?|node)";
const MOMENT = "(start|end|first|last|begin|stop|capture|event|frame|arrival)";
const whole = (...patterns: string[]) => new RegExp(`^(${patterns.join("|")})$`);

export const TIME_REASON = "a time";
export const ADDRESS_REASON = "an address";
export const ROW_NUMBER_REASON = "a row number";

const IDENTIFIER_NAMES: readonly (readonly [RegExp, string])[] = [
  [
    whole(
      "time|ts|date|datetime|second|epoch|[sl]time|.*timestamp(ms|us|ns|utc)?|(date)?(first|last)seen(ms)?",
      `(flow)?${MOMENT}(time|date|ts)(epoch|relative|utc)?|flow(start|end)((milli|micro|nano)?seconds)?`,
    ),
    TIME_REASON,
  ],
  [
    whole(
      `${END}?${ADDRESS}|${END}|(ip(v[46])?|eth|mac)${END}(addr|address|host)?|[sd](addr|mac|ip)|id(orig|resp)h`,
      `${END}ipv[46]address|(node|mote|device)(number|no|name)?`,
    ),
    ADDRESS_REASON,
  ],
  [whole("(l4|tcp|udp)?(src|scr|source|orig|client|s)(transport)?port|idorigp"), "the source port, a random choice"],
  [
    whole("#|no|nr|sno|index|idx|row|unnamed\\d+|indexlevel\\d+|(row|record|frame|serial)(no|num|number|index)"),
    ROW_NUMBER_REASON,
  ],
  [whole("(flow|row|record|session|node|device|conn)?id|uu?id|guid|dataset|(source)?file(name)?"), "an id"],
  [whole("(tcp|udp)stream|tcp(seq|ack)raw"), "a number that tells one connection from another"],
];

/** Why a column of this name identifies a row instead of measuring it, if it does. */
export function identifierByName(name: string): string | undefined {
  const words = nameWords(name);
  const key = words.join("");
  const reason = IDENTIFIER_NAMES.find(([pattern]) => pattern.test(key))?.[1];
  // A protocol's or a service's id is a kind of traffic, not one row's name.
  const namesKind = /proto|service|type|app|class|label|attack/.test(key);
  return reason ?? (words.at(-1) === "id" && !namesKind ? "an id" : undefined);
}

const DESTINATION_PORT = whole("(l4|tcp|udp)?(dst|des|dest|destination|resp|server|d|ds)(transport)?port|idrespp");

export const namesDestinationPort = (name: string) => DESTINATION_PORT.test(nameWords(name).join(""));

const THREAT = "(attack|threat|intrusion|anomaly|malware)";
/** Names that only a label has, those that usually hold several classes first. */
const LABEL_NAMES = [
  whole(`${THREAT}(cat|category|type|class|name|family|kind|label)`),
  whole("(multi)?class(es|name|label)?|(detailed|multi|multiclass)label|attacks?"),
  whole("labels?|target|groundtruth|(true|traffic|flow)label"),
  whole(
    `(is)?(${THREAT}|malicious|anomalous)(flag)?|(binary|bin|sub)(label|class|target|attack)|${THREAT}sub(cat|category|type)`,
    "(label|class|target|attack)(\\d|id|num|code|enc|encoded|binary|bin|multi|multiclass|cat|category|type)",
  ),
];
/** Names of a label in some tables and of a measurement in others. */
const POSSIBLE_LABEL_NAME =
  /^(y|type|kind|status|result|outcome|verdict|family|nodetype|traffic(type|class|category)|(sub)?cat(egory)?|(is)?normal)$|label|attack|malicious|benign/;

/** 0 for the likeliest name of the main label, higher for less likely ones, and -1 if it need not be a label's. */
export function labelNameRank(name: string): number {
  const key = columnKey(name);
  return LABEL_NAMES.findIndex((pattern) => pattern.test(key));
}

export const mayNameLabel = (name: string) => labelNameRank(name) >= 0 || POSSIBLE_LABEL_NAME.test(columnKey(name));

const BENIGN_FLAG = whole("(is|label|class)?(benign|normal|legit|legitimate|(no|non|not)(attack|malicious))(flag)?");

/** Whether a column of this name, such as "is_benign", says yes or 1 of the benign rows. */
export const namesBenignFlag = (name: string) => BENIGN_FLAG.test(columnKey(name));
