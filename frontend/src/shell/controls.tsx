/** The small parts that every page shares. */

import { CircleAlert, type LucideIcon } from "lucide-preact";
import type { ComponentChildren, InputHTMLAttributes, JSX } from "preact";
import { useId } from "preact/hooks";
import type { Job } from "../api/client";
import { percentage } from "../format";
import { t } from "../i18n";

type ButtonProps = JSX.IntrinsicElements["button"];

export function Button({
  children,
  icon: Icon,
  ...props
}: Omit<ButtonProps, "icon"> & { icon?: LucideIcon }) {
  return (
    <button type="button" {...props} class={`button ${props.class ?? ""}`}>
      {Icon && <Icon size={16} aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  icon: Icon,
  onClick,
  class: more = "",
}: {
  label: string;
  class?: string;
  icon: LucideIcon;
  onClick(): void;
}) {
  return (
    <button
      type="button"
      class={`icon-button ${more}`}
      aria-label={label}
      title={label}
      onClick={onClick}
    >
      <Icon size={16} aria-hidden />
    </button>
  );
}

interface FieldProps {
  label: string;
  hint?: string;
  children: ComponentChildren;
}

export function Field({ label, hint, children }: FieldProps) {
  return (
    <div class="field">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is in `children` */}
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

export interface Option {
  value: string;
  label: string;
}

interface ChoiceProps extends Omit<FieldProps, "children"> {
  value: string;
  options: Option[];
  onChange(value: string): void;
}

export function Choice({ value, options, onChange, ...field }: ChoiceProps) {
  return (
    <Field {...field}>
      <select
        aria-label={field.label}
        value={value}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
    </Field>
  );
}

export function Tabs({ label, value, options, onChange }: Omit<ChoiceProps, "hint">) {
  const name = useId();
  return (
    <fieldset class="tabs">
      <legend>{label}</legend>
      {options.map((option) => (
        <label key={option.value}>
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
          />
          {option.label}
        </label>
      ))}
    </fieldset>
  );
}

interface TextProps extends Omit<FieldProps, "children"> {
  value: string;
  placeholder?: string;
  required?: boolean;
  disabled?: boolean;
  type?: "text" | "date" | "number";
  min?: number;
  max?: number;
  step?: "any";
  onChange(value: string): void;
}

export function Text({ label, hint, onChange, ...rest }: TextProps) {
  // Preact's types take each kind of input alone, but not a choice of kinds.
  const input = { type: "text", ...rest } as InputHTMLAttributes;
  return (
    <Field label={label} hint={hint}>
      <input {...input} onInput={(event) => onChange(event.currentTarget.value)} />
    </Field>
  );
}

export const Quantity = (props: TextProps) => <Text type="number" step="any" {...props} />;

interface SliderProps {
  label: string;
  percent: number;
  onChange(percent: string): void;
}

export function Slider({ label, percent, onChange }: SliderProps) {
  return (
    <label class="slider">
      <span>{label}</span>
      <data value={percent}>{percentage(percent / 100)}</data>
      <input
        type="range"
        aria-label={label}
        aria-valuetext={percentage(percent / 100)}
        value={percent}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </label>
  );
}

export function Problem({ children }: { children: ComponentChildren }) {
  return children ? (
    <p class="problem" role="alert">
      <CircleAlert size={16} aria-hidden />
      <span>{children}</span>
    </p>
  ) : null;
}

export function Progress({
  label,
  done,
  still,
}: {
  label: string;
  done?: number;
  still?: boolean;
}) {
  const isKnown = done || still;
  return (
    <div class="progress">
      {label}
      <progress
        key={isKnown ? "known" : "unknown"}
        aria-label={label}
        {...(isKnown && { value: done })}
      />
    </div>
  );
}

export function JobProgress({ job }: { job?: Job }) {
  return <Progress label={job?.message || t("Waiting for a worker")} done={job?.progress} />;
}

/** A long list or table that holds no controls, so the keyboard must stop on it to scroll it. */
export const Scroll = ({ class: more = "", ...props }: JSX.IntrinsicElements["section"]) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
  <section class={`scroll ${more}`} tabIndex={0} {...props} />
);

export const Dot = ({ colour }: { colour: string }) => (
  <span class="dot" style={{ background: colour }} />
);

/** Rows of names and values. A row with no value is left out. */
export function Facts({ rows }: { rows: [string, ComponentChildren][] }) {
  return (
    <dl class="facts">
      {rows
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
