import { parentPort } from 'node:worker_threads';
import { Book } from '../book';
import { FormulaIndex } from '../formulas/collect';
import { Damaged } from '../package/zip';
import { Calculation } from './calculation';
import type { CalculationCall, CalculationReply } from './protocol';

async function answer(call: CalculationCall): Promise<CalculationReply> {
  const { buffer, byteOffset, length } = call.bytes;
  try {
    const book = await Book.open(Buffer.from(buffer, byteOffset, length), 'the workbook');
    return { outcomes: await new Calculation(new FormulaIndex(book), call).outcomes() };
  } catch (error) {
    if (error instanceof Damaged) return { damage: error.message };
    throw error;
  }
}

parentPort?.on('message', async (call: CalculationCall) => parentPort?.postMessage(await answer(call)));
