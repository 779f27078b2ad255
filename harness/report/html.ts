// One file with no script and nothing to fetch. Load this module lazily: the charts library is large.
import { QUESTIONS, type Question } from './assessment.js';
import { plainText, type Block, type Highlight, type Section, type Table, type Text } from './document.js';
import { renderCharts } from './html/charts.js';
import { markup, type Markup } from './html/markup.js';
import { STYLE } from './html/style.js';
import type { Report } from './report.js';
import { verdictStatus } from './run-blocks.js';

export function renderHtml({ json, highlights, sections }: Report): string {
  const status = verdictStatus(json.verdict);
  const answers = Object.entries(QUESTIONS).map(([question, wording]) => {
    const { tone, headline, sentences } = json.answers[question as Question];
    return markup`<article class="answer ${tone}"><h2>${wording}</h2><div><p class="headline">${headline}</p>${sentences.map((sentence) => markup`<p>${sentence}</p>`)}</div></article>`;
  });
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${plainText(status)}: ${json.title}</title>
<style>${STYLE}</style>
</head>
<body>
<header class="${status.tone}">
<p class="product">shardbench: server-side sharded list and watch</p>
<h1><span class="verdict">${status.status}</span> ${json.title}</h1>
${json.caveats.map((caveat) => markup`<p class="caveat">${caveat}</p>`)}
<ul class="reasons">${json.reasons.map((reason) => markup`<li>${reason}</li>`)}</ul>
</header>
<main>
<div class="highlights">${highlights.map(highlight)}</div>
<div class="answers">${answers}</div>
${sections.filter(({ blocks }) => blocks.length > 0).map(section)}
</main>
</body>
</html>
`.html;
}

function highlight({ label, figure, details, tone }: Highlight): Markup {
  return markup`<p class="${tone}">${label} <b>${figure}</b>${details.map((detail) => markup` <small>${detail}</small>`)}</p>`;
}

function section({ title, blocks }: Section): Markup {
  return markup`<section>\n<h2>${title}</h2>\n${blocks.map((content) => markup`${block(content)}\n`)}</section>\n`;
}

function block(content: Block): Markup {
  switch (content.type) {
    case 'heading':
      return markup`<h3>${content.text}</h3>`;
    case 'paragraph':
      return markup`<p>${inline(content.text)}</p>`;
    case 'list': {
      const items = content.items.map((item) => markup`<li>${inline(item)}</li>`);
      return content.ordered ? markup`<ol>${items}</ol>` : markup`<ul>${items}</ul>`;
    }
    case 'facts':
      return markup`<dl>${content.facts.map(([name, value]) => markup`<dt>${name}</dt><dd>${inline(value)}</dd>`)}</dl>`;
    case 'code':
      return markup`<pre><code>${content.text}</code></pre>`;
    case 'table':
      return table(content);
    case 'charts':
      return renderCharts(content);
  }
}

/** Each cell carries its column's name, because a phone shows a row as a stack. */
function table({ columns, rows }: Table): Markup {
  const head = columns.map((column) => markup`<th scope="col">${column}</th>`);
  const body = rows.map(([name = '', ...cells]) => {
    const data = cells.map(
      (cell, index) => markup`<td data-column="${columns[index + 1] ?? ''}"><span>${inline(cell)}</span></td>`,
    );
    return markup`<tr><th scope="row">${inline(name)}</th>${data}</tr>\n`;
  });
  return markup`<table><thead><tr>${head}</tr></thead><tbody>\n${body}</tbody></table>`;
}

function inline(text: Text): Markup[] {
  return [text].flat().map((part) => {
    if (typeof part === 'string') return markup`${part}`;
    if ('code' in part) return markup`<code>${part.code}</code>`;
    if ('aside' in part) return markup` <small>${part.aside}</small>`;
    if ('strong' in part) return markup`<strong>${part.strong}</strong>`;
    return markup`<span class="status ${part.tone}">${part.status}</span>`;
  });
}
