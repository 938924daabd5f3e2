import createClient from "openapi-fetch";
import { config } from "../config";
import { t } from "../i18n";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];
export type Job = Schemas["Job"];
export type Layer = Schemas["Layer"];
export type Collection = Schemas["Collection"];
export type Building = Schemas["BuildingDetail"];
export type Preview = Schemas["Preview"];
export type Entry = Schemas["Entry"];
export type EntryDetail = Schemas["EntryDetail"];
export type Match = Schemas["Match"];
export type Query = Schemas["Query"];
export type Topology = Entry["top"];

export const api = createClient<paths>({ headers: { "X-CSRFToken": config.csrfToken } });

/** What a proxy answers while Eaves, behind it, restarts. */
const GATEWAY_FAILURES = [502, 503, 504];

export class Unreachable extends Error {
  message = t("Eaves does not answer. Check your connection, and that it is still running.");
}

/** The body of an answer, or an error with the server's own words and its status as the cause. */
export async function call<T>(
  request: Promise<{ data?: T; error?: unknown; response: Response }>,
): Promise<T> {
  const { data, error, response } = await request.catch((failure) => {
    throw failure instanceof TypeError ? new Unreachable() : failure;
  });
  if (response.ok) return data as T;
  if (response.status === 401) location.reload(); // The session has ended: sign in again.
  if (GATEWAY_FAILURES.includes(response.status)) throw new Unreachable();
  throw new Error(
    error instanceof Object
      ? messages(error).join(" ")
      : t("The server could not do that (error {status}). Try again.", { status: response.status }),
    { cause: response.status },
  );
}

function messages(error: unknown): string[] {
  return error instanceof Object ? Object.values(error).flatMap(messages) : [String(error)];
}

export const byId = <T>(id: T) => ({ params: { path: { id } } });
