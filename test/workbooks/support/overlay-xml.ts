import { part } from './made-book';
import { position } from './parts';

const OFFICE = 'http://schemas.microsoft.com/office';

export const format = (sqref, formula) =>
  `<conditionalFormatting sqref="${sqref}"><cfRule type="expression" priority="1"><formula>${formula}</formula></cfRule></conditionalFormatting>`;

export const validations = (...ranges) =>
  `<dataValidations count="${ranges.length}">${ranges.map((sqref) => `<dataValidation type="whole" operator="greaterThan" sqref="${sqref}"><formula1>0</formula1></dataValidation>`).join('')}</dataValidations>`;

const extension = (uri, name, inner) =>
  `<ext uri="{${uri}}" xmlns:x14="${OFFICE}/spreadsheetml/2009/9/main"><x14:${name} xmlns:xm="${OFFICE}/excel/2006/main">${inner}</x14:${name}></ext>`;

export const newerFormat = (sqref, formula) =>
  extension(
    '78C0D931-6437-407d-A8EE-F0AAD7539E65',
    'conditionalFormattings',
    `<x14:conditionalFormatting><x14:cfRule type="expression" priority="2"><xm:f>${formula}</xm:f></x14:cfRule><xm:sqref>${sqref}</xm:sqref></x14:conditionalFormatting>`,
  );

export const newerValidation = (sqref, formula) =>
  extension(
    'CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF',
    'dataValidations',
    `<x14:dataValidation type="list"><x14:formula1><xm:f>${formula}</xm:f></x14:formula1><xm:sqref>${sqref}</xm:sqref></x14:dataValidation>`,
  );

/** By cell, the range that it draws. */
export function sparklines(lines) {
  const items = Object.entries(lines).map(
    ([cell, source]) => `<x14:sparkline><xm:f>${source}</xm:f><xm:sqref>${cell}</xm:sqref></x14:sparkline>`,
  );
  const group = `<x14:sparklineGroup><x14:sparklines>${items.join('')}</x14:sparklines></x14:sparklineGroup>`;
  return extension('05C60535-1F16-4fd2-B633-F4F36F0B64E0', 'sparklineGroups', group);
}

export const extensions = (...all) => `<extLst>${all.join('')}</extLst>`;

/** The parts of threaded comments on these cells, with the notes and boxes that Excel keeps for each. */
export function comments(...cells) {
  const each = (xml) => cells.map((ref) => xml(ref, position(ref))).join('');
  const box = (_, { row, column }) =>
    `<v:shape><x:ClientData ObjectType="Note"><x:Anchor>${column}, 15, ${row - 1}, 2, ${column + 2}, 15, ${row + 3}, 4</x:Anchor><x:Row>${row - 1}</x:Row><x:Column>${column - 1}</x:Column></x:ClientData></v:shape>`;
  const notes = each((ref) => `<comment ref="${ref}" authorId="0"><text><t>on ${ref}</t></text></comment>`);
  const threads = each((ref) => `<threadedComment ref="${ref}"><text>on ${ref}</text></threadedComment>`);
  return [
    part('comments', 'xl/comments1.xml', 'comments', `<authors><author/></authors><commentList>${notes}</commentList>`),
    part('threadedComment', 'xl/threads1.xml', 'ThreadedComments', threads),
    [
      'vmlDrawing',
      'xl/drawings/boxes.vml',
      `<xml xmlns:v="urn:schemas-microsoft-com:vml" xmlns:x="urn:schemas-microsoft-com:office:excel">${each(box)}</xml>`,
    ],
  ];
}
