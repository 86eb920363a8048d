import { buffer } from 'node:stream/consumers';
import type { Chart, TitledSheet } from '../examples';
import { type Area, cellName, columnLetters } from '../model/address';
import { Book } from './book';
import { areasOf } from './new-titled-sheet';
import { Draft } from './package/package';
import { DECLARATION, encodeXml, ensure } from './package/xml';

const DRAWING = 'http://schemas.openxmlformats.org/drawingml/2006';
const LINKS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const TYPES = 'application/vnd.openxmlformats-officedocument';

const fill = (color: string) => `<a:solidFill><a:srgbClr val="${color}"/></a:solidFill>`;
const line = (color: string) => `<a:ln w="9525">${fill(color)}</a:ln>`;
const font = (size: number) => `<a:pPr><a:defRPr sz="${size * 100}" b="0">${fill('404040')}</a:defRPr></a:pPr>`;

const axisStart = (id: number, side: string) =>
  `<c:axId val="${id}"/><c:scaling><c:orientation val="minMax"/></c:scaling><c:delete val="0"/><c:axPos val="${side}"/>`;

const axisLabels = (stroke: string, turn: number, crossedId: number) =>
  `<c:numFmt formatCode="#,##0" sourceLinked="0"/><c:majorTickMark val="none"/><c:minorTickMark val="none"/>
  <c:tickLblPos val="low"/><c:spPr>${stroke}</c:spPr>
  <c:txPr><a:bodyPr rot="${turn * 60_000}" vert="horz"/><a:lstStyle/><a:p>${font(9)}</a:p></c:txPr>
  <c:crossAx val="${crossedId}"/><c:crosses val="autoZero"/>`;

/** It has no cache of its values, which a write to the table would leave out of date. */
function chartXml({ name, columns }: TitledSheet, { title, categories, values }: Chart, { top, bottom }: Area): string {
  const cells = (header: string, first: number, last?: number) => {
    const column = columns.findIndex((each) => each.header === header) + 1;
    const range = cellName(name, first, column) + (last ? `:${columnLetters(column)}${last}` : '');
    return `<c:f>${encodeXml(range.replace(/(?<=[!:])([A-Z]+)(\d+)/g, '$$$1$$$2'))}</c:f>`;
  };
  return `<c:chartSpace xmlns:c="${DRAWING}/chart" xmlns:a="${DRAWING}/main"><c:roundedCorners val="0"/><c:chart>
    <c:title>
      <c:tx><c:rich><a:bodyPr/><a:lstStyle/><a:p>${font(13)}<a:r><a:t>${encodeXml(title)}</a:t></a:r></a:p></c:rich></c:tx>
      <c:overlay val="0"/>
    </c:title>
    <c:autoTitleDeleted val="0"/>
    <c:plotArea><c:layout/>
      <c:barChart><c:barDir val="col"/><c:grouping val="clustered"/><c:varyColors val="0"/>
        <c:ser><c:idx val="0"/><c:order val="0"/>
          <c:tx><c:strRef>${cells(values, top - 1)}</c:strRef></c:tx>
          <c:spPr>${fill('2F5597')}</c:spPr><c:invertIfNegative val="0"/>
          <c:cat><c:strRef>${cells(categories, top, bottom)}</c:strRef></c:cat>
          <c:val><c:numRef>${cells(values, top, bottom)}</c:numRef></c:val>
        </c:ser>
        <c:gapWidth val="50"/><c:axId val="1"/><c:axId val="2"/>
      </c:barChart>
      <c:catAx>${axisStart(1, 'b')}${axisLabels(line('808080'), -45, 2)}<c:noMultiLvlLbl val="0"/></c:catAx>
      <c:valAx>${axisStart(2, 'l')}<c:majorGridlines><c:spPr>${line('E5E5E5')}</c:spPr></c:majorGridlines>
        ${axisLabels('<a:ln><a:noFill/></a:ln>', 0, 1)}<c:crossBetween val="between"/>
      </c:valAx>
    </c:plotArea>
    <c:plotVisOnly val="1"/><c:dispBlanksAs val="gap"/>
  </c:chart><c:spPr>${fill('FFFFFF')}${line('D9D9D9')}</c:spPr></c:chartSpace>`;
}

function drawingXml({ title }: Chart, { top, left, bottom, right }: Area, chartLink: string): string {
  const corner = (row: number, column: number) =>
    `<xdr:col>${column}</xdr:col><xdr:colOff>0</xdr:colOff><xdr:row>${row}</xdr:row><xdr:rowOff>0</xdr:rowOff>`;
  return `<xdr:wsDr xmlns:xdr="${DRAWING}/spreadsheetDrawing" xmlns:a="${DRAWING}/main"><xdr:twoCellAnchor>
    <xdr:from>${corner(top - 1, left - 1)}</xdr:from><xdr:to>${corner(bottom, right)}</xdr:to>
    <xdr:graphicFrame macro="">
      <xdr:nvGraphicFramePr>
        <xdr:cNvPr id="2" name="Chart 1" descr="${encodeXml(title)}"/><xdr:cNvGraphicFramePr/>
      </xdr:nvGraphicFramePr>
      <xdr:xfrm><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></xdr:xfrm>
      <a:graphic><a:graphicData uri="${DRAWING}/chart">
        <c:chart xmlns:c="${DRAWING}/chart" xmlns:r="${LINKS}" r:id="${chartLink}"/>
      </a:graphicData></a:graphic>
    </xdr:graphicFrame><xdr:clientData/>
  </xdr:twoCellAnchor></xdr:wsDr>`;
}

const part = (xml: string): string[] => [DECLARATION, xml.replace(/\n\s*/g, '')];

/** The bytes of a new workbook with these sheets' charts in it, as ExcelJS can write none. */
export async function withCharts(bytes: Buffer, sheets: TitledSheet[]): Promise<Buffer> {
  if (!sheets.some(({ chart }) => chart)) return bytes;
  const book = await Book.open(bytes, 'the new workbook');
  const draft = new Draft(book.files);
  const add = (kind: string, type: string, from: string) =>
    draft.add((number) => `xl/${kind}s/${kind}${number}.xml`, `${TYPES}.${type}+xml`, from, `${LINKS}/${kind}`);
  for (const sheet of sheets) {
    if (!sheet.chart) continue;
    const [sheetPart, areas] = [book.sheet(sheet.name).part, areasOf(sheet)];
    const drawing = add('drawing', 'drawing', sheetPart);
    const chart = add('chart', 'drawingml.chart', drawing.name);
    ensure(draft.xml(sheetPart), 'drawing', ['tableParts', 'extLst']).setAttributeNS(LINKS, 'r:id', drawing.id);
    draft.set(drawing.name, part(drawingXml(sheet.chart, areas.chart, chart.id)));
    draft.set(chart.name, part(chartXml(sheet, sheet.chart, areas.body)));
  }
  return buffer(draft.bytes());
}
