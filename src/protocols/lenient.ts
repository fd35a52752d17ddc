import { z } from 'zod';

/** Languages such as Go and Python write an absent value as null. */
export function optional<Schema extends z.ZodType>(schema: Schema) {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
}

/** Go writes an empty list as null too. */
export function list<Schema extends z.ZodType>(item: Schema) {
  return z
    .array(item)
    .nullable()
    .transform((items) => items ?? []);
}
