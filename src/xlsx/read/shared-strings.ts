import { TextPool } from '../../tables/cells';
import { Damaged, type ZipPart } from '../package/zip';
import { Sections } from './sections';
import { code, Tags } from './tags';

const SI = code('si');

/** A workbook's strings, read only as far as they are needed: the definitions need few, however large the data. */
export class SharedStrings {
  readonly pool = new TextPool();
  private readonly items: AsyncGenerator<Buffer> | undefined;
  private loading = Promise.resolve();

  constructor(part: ZipPart | undefined) {
    this.items = part && new Sections(part, 'sst', 'si').items();
  }

  loadThrough(index: number): Promise<void> {
    this.loading = this.loading.then(async () => {
      const tags = new Tags();
      while (this.pool.size <= index) {
        const next = await this.items?.next();
        if (!next || next.done) throw new Damaged(`a cell refers to text number ${index}, which is missing`);
        for (tags.reset(next.value); tags.next();) {
          if (tags.name !== SI || tags.isClosing) continue;
          tags.passRichText(this.pool);
          this.pool.finish();
        }
      }
    });
    return this.loading;
  }
}
