import { posix } from 'node:path';
import type { Content } from '../../files/replace';
import { refuseSealed } from './sealed';
import { append, attribute, children, type Element, parseXml, remove, serialize } from './xml';
import { Damaged, TooLarge, writeZip, type ZipPart } from './zip';

export interface Relationship {
  id: string;
  /** The last word of its type, which Strict and Transitional files share. */
  kind: string;
  type: string;
  /** The part's name. */
  target: string;
}

/** Only cells and their texts are streamed. Any other part is held whole, as a tree many times its size. */
export const LARGEST_TREE = 64 << 20;

const CONTENT_TYPES = '[Content_Types].xml';
export const RELATIONSHIPS_TYPE = 'application/vnd.openxmlformats-package.relationships+xml';
const NO_RELATIONSHIPS = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>';

const relationshipsPart = (part: string): string =>
  posix.join(posix.dirname(part), '_rels', `${posix.basename(part)}.rels`);

/** The parts of an Office file and the links between them. It never changes; a Draft holds changes to it. */
export class Package {
  private readonly byName: Map<string, ZipPart>;
  private readonly parsed = new Map<string, Element>();

  constructor(readonly parts: ZipPart[]) {
    this.byName = new Map(parts.map((part) => [part.name.toLowerCase(), part]));
  }

  has(name: string): boolean {
    return this.byName.has(name.toLowerCase());
  }

  part(name: string): ZipPart {
    const part = this.byName.get(name.toLowerCase());
    if (!part) throw new Damaged(`${name} is missing`);
    return part;
  }

  bytes(name: string): Buffer {
    const part = this.part(name);
    if (part.size > LARGEST_TREE) throw new TooLarge(`${name} unpacks to more than ${LARGEST_TREE >> 20} MB`);
    return part.whole();
  }

  text(name: string): string {
    return new TextDecoder().decode(this.bytes(name));
  }

  /** For reading only: the tree is shared. */
  xml(name: string): Element {
    return this.parsed.getOrInsertComputed(name, () => parseXml(this.text(name), name));
  }

  /** What a part links to inside the package; the package's own links if `from` is empty. */
  relationships(from: string, kind?: string): Relationship[] {
    const part = relationshipsPart(from);
    return children(this.has(part) ? this.xml(part) : undefined, 'Relationship')
      .filter((link) => attribute(link, 'TargetMode') !== 'External')
      .map((link) => {
        const [type, written] = [attribute(link, 'Type'), attribute(link, 'Target').replaceAll('\\', '/')];
        const target = posix.resolve('/', posix.dirname(from), written).slice(1);
        return { id: attribute(link, 'Id'), kind: posix.basename(type), type, target };
      })
      .filter((link) => kind === undefined || link.kind === kind);
  }
}

/** Changes to a package. Whatever is not changed is copied into the new file still compressed. */
export class Draft {
  private readonly trees = new Map<string, { root: Element; before: string | undefined }>();
  private readonly contents = new Map<string, Content | undefined>();
  private readonly added = new Set<string>();

  constructor(private readonly original: Package) {
    refuseSealed(original);
  }

  /** A part's XML, to be changed in place. If it ends up the same, the original bytes stay. */
  xml(name: string, initial?: string): Element {
    const exists = this.original.has(name);
    return this.trees.getOrInsertComputed(this.spelled(name), () => {
      const root = parseXml(exists || initial === undefined ? this.original.text(name) : initial, name);
      return { root, before: exists ? serialize(root) : undefined };
    }).root;
  }

  set(name: string, content: Content): void {
    this.contents.set(this.spelled(name), content);
  }

  /** A link may give a part's name in other capitals than the zip does. */
  private spelled(name: string): string {
    return this.original.has(name) ? this.original.part(name).name : name;
  }

  /** Registers a new part, named by `pattern` with a free number, and links `from` to it. */
  add(
    pattern: (number: number) => string,
    contentType: string,
    from: string,
    type: string,
  ): { name: string; id: string } {
    const isTaken = (name: string) =>
      this.added.has(name) || this.original.has(name) || this.original.has(relationshipsPart(name));
    let number = 1;
    while (isTaken(pattern(number))) number++;
    const name = pattern(number);
    this.added.add(name);
    this.setType(name, contentType);
    // Older LibreOffice lists each file of links by name, where others declare the extension.
    if (!children(this.xml(CONTENT_TYPES)).some((each) => attribute(each, 'Extension').toLowerCase() === 'rels'))
      this.setType(relationshipsPart(from), RELATIONSHIPS_TYPE);
    const links = this.xml(relationshipsPart(from), NO_RELATIONSHIPS);
    const ids = new Set(children(links).map((link) => attribute(link, 'Id')));
    let id = ids.size + 1;
    while (ids.has(`rId${id}`)) id++;
    append(links, 'Relationship', {
      Id: `rId${id}`,
      Type: type,
      Target: posix.relative(`/${posix.dirname(from)}`, `/${name}`),
    });
    return { name, id: `rId${id}` };
  }

  delete(from: string, { id, target }: Relationship): void {
    this.contents.set(this.spelled(target), undefined);
    remove(...children(this.xml(relationshipsPart(from))).filter((link) => attribute(link, 'Id') === id));
    this.setType(target, undefined);
  }

  private setType(name: string, contentType: string | undefined): void {
    const types = this.xml(CONTENT_TYPES);
    remove(...children(types).filter((type) => attribute(type, 'PartName').toLowerCase() === `/${name.toLowerCase()}`));
    if (contentType) append(types, 'Override', { PartName: `/${name}`, ContentType: contentType });
  }

  bytes(): AsyncGenerator<Uint8Array> {
    const parts = new Map(this.original.parts.map((part) => [part.name, part.copy()]));
    for (const [name, { root, before }] of this.trees) {
      const after = serialize(root);
      if (after !== before) parts.set(name, [after]);
    }
    for (const [name, content] of this.contents) {
      if (content) parts.set(name, content);
      else parts.delete(name);
    }
    return writeZip(parts);
  }
}
