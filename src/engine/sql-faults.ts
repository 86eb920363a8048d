import type { Field } from '../model/field';
import type { Fault } from '../model/problems';

/** A fault's message, with the line that the database points at as the user wrote it: tokens, not their values. */
export function withSqlLine({ message, place }: Fault, field: Field | undefined, rendered: string | undefined): string {
  if (!place.line || !field) return message;
  const lines = field.value.text.split('\n');
  // A value with a line break in it would shift the count.
  const isReliable = lines.length > 1 && (rendered?.split('\n').length ?? 0) <= lines.length;
  const line = isReliable ? lines[place.line - 1]?.trim() : undefined;
  return line ? `${message} (line ${place.line}: ${line})` : message;
}
