import { formatAddress } from "../../flow/address.js";
import type { RadioFrame } from "../../flow/rpl/radio-frame.js";
import type { Model } from "../../model/model.js";
import type { IncidentClass } from "../classes.js";
import type { Detector, Party, Report } from "../detector.js";
import { Case, caseKey } from "./cases.js";
import type { Crowd } from "./crowds.js";
import type { Dossier } from "./dossier.js";
import { Evidence, type Hearing } from "./evidence.js";
import { hearingFeatures } from "./features.js";
import { crowdReasons, reasonFor } from "./reasons.js";
import { MODELLED_CHARGES } from "./trail.js";

/** A trail is heard again each time that it grows, so one hearing must be nearly sure. */
const LEAST_SCORE = 0.95;
/** A sniffer that misses more cannot tell what was dropped, and is far worse than any that the model has met. */
const MOST_MISSED = 1 / 3;
/** A node that hears a version raised may be the first that the sniffer hears, but far less often than the raiser. */
const LEAST_SHARE_OF_RAISES = 0.5;

const DOZEN = 12;

const isHeard = ({ dossier, trail }: Hearing) => dossier.node.lastHeard > trail.first;

/** An acknowledgement names no sender, so in a busy network a relay that is switched off seems to take a few packets. */
const mayBeOff = (hearing: Hearing) => !isHeard(hearing) && hearing.trail.count < DOZEN;

/** A sniffer that hears the relay, and nine frames in ten, does not miss a dozen in a row. */
const isPlainDropping = (hearing: Hearing) =>
  hearing.trail.charge === "dropping" &&
  hearing.trail.longestRun >= DOZEN &&
  hearing.mesh.missedShare < 0.1 &&
  isHeard(hearing);

const partyOf = ({ node }: Dossier): Party => ({ address: formatAddress(node.address, 0), mac: node.name });

/** A node of an RPL network. */
export interface MeshNode {
  readonly address: string;
  readonly parent?: string;
  readonly rank?: number;
  readonly isRoot: boolean;
  readonly lastSeen: number;
}

/** Finds attacks on the routing of an RPL network, in the frames that a sniffer hears. See docs/rpl.md. */
export class RplDetector implements Detector {
  private readonly cases = new Map<string, Case>();
  /** The radio behind each crowd, as it was first told. */
  private readonly suspects = new WeakMap<Crowd, Dossier>();
  private readonly evidence = new Evidence({
    onHearing: (hearing) => this.judge(hearing),
    onCrowd: (crowd) => this.reportCrowd(crowd),
    onTime: (time) => this.reportCases(time),
  });

  constructor(
    private readonly model: Model,
    private readonly report: Report,
  ) {}

  radioFrame(frame: RadioFrame): void {
    this.evidence.add(frame);
  }

  tick(time: number): void {
    this.evidence.advance(time);
  }

  mesh(): MeshNode[] {
    const heard = this.evidence.nodes.filter(({ lastHeard }) => !Number.isNaN(lastHeard));
    const addresses = new Map(heard.map(({ name, address }) => [name, formatAddress(address, 0)]));
    return heard.map(({ name, parent, rank, isRoot, isDetached, lastHeard }) => ({
      address: addresses.get(name) as string,
      parent: parent === undefined || isDetached ? undefined : addresses.get(parent),
      rank: Number.isNaN(rank) ? undefined : rank,
      isRoot,
      lastSeen: lastHeard,
    }));
  }

  finish(): void {
    this.evidence.finish();
  }

  private judge(hearing: Hearing): void {
    const { dossier, trail } = hearing;
    if (trail.charge === "dropping" && (hearing.mesh.missedShare > MOST_MISSED || mayBeOff(hearing))) return;
    const isByRule = !MODELLED_CHARGES.includes(trail.charge) || isPlainDropping(hearing);
    const score = isByRule ? 1 : this.model.predictRow(hearingFeatures(hearing)).score;
    if (score < LEAST_SCORE || this.isEcho(hearing)) return;
    const key = `${caseKey(trail.charge)} ${dossier.node.name}`;
    const open = this.cases.get(key) ?? new Case(dossier);
    this.cases.set(key, open);
    open.add({ trail, score, isByRule, reason: reasonFor(hearing) });
  }

  /** Whether it only shows what another node stands accused of. */
  private isEcho({ trail, row }: Hearing): boolean {
    if (trail.charge !== "raising-version" && trail.charge !== "dropping") return false;
    return [...this.cases.values()].some(({ dossier }) => {
      // Packets for the far end of a tunnel vanish at the near end.
      if (trail.charge === "dropping") return dossier.live("tunnelling", trail.last)?.other === row.node;
      const rival = dossier.live(trail.charge, trail.last);
      return rival && rival.last >= trail.first && trail.count < LEAST_SHARE_OF_RAISES * rival.count;
    });
  }

  private reportCases(time: number): void {
    for (const [key, open] of this.cases) {
      const name = open.isReported ? undefined : open.classAt(time);
      if (name) this.reportCase(open, name);
      if (open.isOver(time)) this.cases.delete(key);
    }
  }

  private reportCase(open: Case, name: IncidentClass): void {
    const { dossier, upheld } = open;
    const [{ trail, score, isByRule }] = upheld;
    const isCopied = trail.charge === "two-radios";
    const victim = isCopied ? dossier : trail.charge === "impersonating" && this.evidence.find(trail.other);
    open.isReported = true;
    this.report({
      class: name,
      detector: isByRule ? "rpl-rules" : "rpl-model",
      subject: dossier.node.name,
      suspect: partyOf(dossier),
      victim: victim ? partyOf(victim) : undefined,
      sourceProven: !isCopied,
      firstSeen: Math.min(...upheld.map(({ trail }) => trail.first)),
      lastSeen: Math.max(...upheld.map(({ trail }) => trail.last)),
      score,
      reasons: upheld.map(({ reason }) => reason),
    });
  }

  private reportCrowd(crowd: Crowd): void {
    const { members } = crowd;
    const lenders = members.map(({ lender }) => lender).filter((lender) => lender && !lender.isInvented);
    const radio = lenders.find((lender) => 2 * lenders.filter((other) => other === lender).length >= members.length);
    const suspect = this.suspects.get(crowd) ?? radio ?? members[0];
    const isRadioKnown = suspect !== members[0];
    this.suspects.set(crowd, suspect);
    this.report({
      class: "rpl-sybil",
      detector: "rpl-rules",
      subject: suspect.node.name,
      suspect: isRadioKnown ? partyOf(suspect) : { ...partyOf(suspect), hosts: crowd.count },
      sourceProven: isRadioKnown,
      firstSeen: crowd.first,
      lastSeen: crowd.last,
      score: 1,
      reasons: crowdReasons(crowd, isRadioKnown),
    });
  }
}
