import type { StandardSchemaV1 } from '@standard-schema/spec';
import { clip, messageOf } from './error.js';

export type Schema = StandardSchemaV1;
/** What the sender passes. */
export type Sent<S extends Schema> = StandardSchemaV1.InferInput<S>;
/** What the receiver gets, after validation. */
export type Received<S extends Schema> = StandardSchemaV1.InferOutput<S>;
export type Checked = StandardSchemaV1.Result<unknown>;

const SHOWN_ISSUES = 3;

const thrown = (error: unknown): Checked => ({ issues: [{ message: messageOf(error) }] });

/** Validates `value`. It never throws, and makes no promise unless the schema does. */
export function check(schema: Schema, value: unknown): Checked | Promise<Checked> {
  const checked = validate(schema, value);
  if (value !== null) return checked;
  // JSON has no undefined: a handler that returns nothing arrives as null.
  return after(checked, (first) =>
    first.issues ? after(validate(schema, undefined), (second) => (second.issues ? first : second)) : first,
  );
}

function validate(schema: Schema, value: unknown): Checked | Promise<Checked> {
  try {
    const checked = schema['~standard'].validate(value);
    return checked instanceof Promise ? checked.catch(thrown) : checked;
  } catch (error) {
    return thrown(error);
  }
}

function after(checked: Checked | Promise<Checked>, next: (checked: Checked) => Checked | Promise<Checked>) {
  return checked instanceof Promise ? checked.then(next) : next(checked);
}

export function describeIssues(issues: readonly StandardSchemaV1.Issue[]): string {
  const shown = issues.slice(0, SHOWN_ISSUES).map(({ path = [], message }) => {
    const place = path.map((step) => String(typeof step === 'object' ? step.key : step)).join('.');
    return place ? `${place}: ${message}` : message;
  });
  if (issues.length > SHOWN_ISSUES) shown.push(`and ${issues.length - SHOWN_ISSUES} more`);
  return clip(shown.join('; '));
}

/** Accepts any value as it is. */
export const anything: Schema = { '~standard': { version: 1, vendor: 'outrigger', validate: (value) => ({ value }) } };
