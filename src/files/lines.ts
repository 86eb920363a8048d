/** The same bytes, cut only at the ends of lines. */
export async function* wholeLines(chunks: AsyncIterable<Buffer | string> | Iterable<string>): AsyncGenerator<Buffer> {
  let begun: Buffer[] = [];
  for await (const given of chunks) {
    const chunk = typeof given === 'string' ? Buffer.from(given) : given;
    const end = chunk.lastIndexOf(10) + 1;
    if (end > 0) yield begun.length > 0 ? Buffer.concat([...begun, chunk.subarray(0, end)]) : chunk.subarray(0, end);
    if (end > 0) begun = [];
    if (end < chunk.length) begun.push(chunk.subarray(end));
  }
}

/** UTF-8 text, some lines at a time. */
export async function* linesIn(chunks: AsyncIterable<Buffer>): AsyncGenerator<string[]> {
  for await (const chunk of wholeLines(chunks)) yield chunk.toString('utf8', 0, chunk.length - 1).split('\n');
}
