import type { Block, Chart } from '../document.js';
import { markup, type Markup } from './markup.js';
import { drawBars, drawDots, drawLines, drawRatios, drawTimeline, seriesColour } from './plots.js';

/** Charts with nothing to show are left out: a missing figure is never drawn as zero. */
export function renderCharts({ title, caption, charts }: Extract<Block, { type: 'charts' }>): Markup {
  const drawn = charts.filter(hasData);
  if (drawn.length === 0) return markup``;
  const names = [...new Set(charts.flatMap(seriesNames))];
  const legend = names.map((name) => markup`<li><i style="background:${seriesColour(names, name)}"></i>${name}</li>`);
  const heading = title === undefined ? '' : markup`<h3>${title}</h3>`;
  return markup`<div class="charts">${heading}<p class="caption">${caption ?? ''}</p><ul class="legend">${legend}</ul>
<div class="panels">${drawn.map((chart) => figure(chart, names))}</div></div>`;
}

function figure(chart: Chart, names: string[]): Markup {
  const small = (drawing: Markup): Markup =>
    markup`<figure><figcaption>${chart.title}</figcaption>${drawing}</figure>\n`;
  switch (chart.type) {
    case 'ratios':
      return bothWidths((narrow) => drawRatios(chart, narrow), markup``);
    case 'timeline':
      return bothWidths(
        (narrow) => drawTimeline(chart, names, narrow),
        markup`<figcaption>${chart.title}</figcaption>`,
      );
    case 'lines':
      return small(drawLines(chart, names));
    case 'bars':
      return small(drawBars(chart, names));
    case 'dots':
      return small(drawDots(chart, names));
  }
}

/** A drawing's text shrinks with it, so a full-width chart is drawn twice and the style sheet picks one. */
function bothWidths(draw: (narrow: boolean) => Markup, caption: Markup): Markup {
  return markup`<figure class="full">${caption}<div class="wide">${draw(false)}</div><div class="narrow">${draw(true)}</div></figure>\n`;
}

function seriesNames(chart: Chart): string[] {
  if (chart.type === 'ratios') return [];
  return (chart.type === 'timeline' ? chart.spans : chart.series).map(({ name }) => name);
}

function hasData(chart: Chart): boolean {
  if (chart.type === 'ratios') return chart.rows.length > 0;
  if (chart.type === 'timeline') return chart.spans.length > 0;
  return chart.series.some((series) => ('points' in series ? series.points : series.values).length > 0);
}
