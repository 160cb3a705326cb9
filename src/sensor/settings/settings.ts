import { hostname } from "node:os";
import { z } from "zod";
import { HOUR } from "../../base/clock.js";
import { BLOCKING_SETTINGS } from "../block/settings.js";
import { FLEET_SETTINGS } from "../fleet-settings.js";
import { INPUT_SETTINGS } from "../inputs/settings.js";
import { OUTPUT_SETTINGS } from "../outputs/settings.js";
import { PAGE_SETTINGS } from "../page-settings.js";
import { duration, listOf, network, pathToMake, size } from "../setting-kinds.js";
import { SITE_SETTINGS } from "../site/settings.js";

const path = z.string().min(1).optional();

const STORE_SETTINGS = z.strictObject({
  keepFor: duration
    // Whoever writes 6m for months, or 90 for days, would lose all history at once.
    .refine((seconds) => seconds >= HOUR, "Give at least 1h. Days are written like 180d, and m is minutes.")
    .prefault("180d")
    .describe("History is removed after the sensor has run for this long."),
  maxSize: size
    .refine((bytes) => bytes >= 1e6, "Give a size of at least 1MB.")
    .prefault("500MB")
    .describe("Past this size, the oldest history is removed."),
});

export const SETTINGS = z.strictObject({
  name: z
    .string()
    .trim()
    .regex(/^[^\p{Cc}\p{Bidi_Control}]{1,64}$/u, "Give a name of 1 to 64 printable characters.")
    .optional()
    .transform((name) => name ?? hostname())
    .describe("What alerts and the hub call this sensor. By default, the host's name."),
  state: pathToMake
    .optional()
    .describe("The folder for the store and the token. By default systemd's, or ~/.local/state/greywatch."),
  inputs: INPUT_SETTINGS.describe("Where traffic comes from."),
  model: path.describe("A model's file. By default the one that this sensor has learnt, or else the built-in one."),
  home: listOf(network).default([]).describe("The site's own networks. By default they are inferred."),
  store: STORE_SETTINGS.prefault({}).describe("How much history is kept."),
  page: PAGE_SETTINGS.prefault({}).describe("The dashboard and the API."),
  outputs: OUTPUT_SETTINGS.prefault({}).describe("Where alerts go."),
  blocking: BLOCKING_SETTINGS.describe("What is done about an attacker."),
  site: SITE_SETTINGS.prefault({}).describe("Learning the site, and watching its devices."),
  fleet: FLEET_SETTINGS.prefault({}).describe("The hub that this sensor reports to."),
});

export type Settings = z.output<typeof SETTINGS>;

/** Settings as the file spells them. */
export type GivenSettings = z.input<typeof SETTINGS>;
