/** Words in the reader's language. `./run messages` finds each call here by its literal text. */

import type { ComponentChildren } from "preact";

/** Django's JavaScriptCatalog, which the page loads first. */
declare const django: {
  gettext(message: string): string;
  ngettext(one: string, many: string, count: number): string;
};

type Values<T> = Record<string, T>;

/** Splitting by the placeholders leaves their names at the odd places. */
const filled = <T>(message: string, values: Values<T>) =>
  message.split(/\{(\w+)\}/).map((part, place) => (place % 2 ? values[part] : part));

export const t = (message: string, values: Values<unknown> = {}) =>
  filled(django.gettext(message), values).join("");

/** The form that suits a number, which stands in it as `{count}`. */
export function tn(one: string, many: string, number: number, values: Values<unknown> = {}) {
  const whole = Math.round(number);
  // Django gives a form that is not translated yet as an empty one.
  const message = django.ngettext(one, many, whole) || (whole === 1 ? one : many);
  return filled(message, { count: whole.toLocaleString(), ...values }).join("");
}

/** As `t`, for a sentence that holds links or other elements. */
export const rich = (message: string, values: Values<ComponentChildren>) =>
  filled(django.gettext(message), values);
