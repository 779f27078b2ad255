import { markup } from './markup.js';

export const STYLE = markup`
:root {
  color-scheme: light dark;
  --page: #fff; --ink: #1b2330; --soft: #566173; --rule: #dde2ea; --wash: #f3f5f8;
  --good: #14733a; --bad: #c0261d; --unsure: #8f5a00; --neutral: #5f6b7c;
  --series-0: #c9741a; --series-1: #2563c9; --series-2: #1d9478; --series-3: #a04bb8;
  --series-4: #cc4466; --series-5: #77862a; --series-6: #2a9bc0; --series-7: #7d6b5d;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #11151c; --ink: #e4e8ef; --soft: #9ca7b7; --rule: #2b3340; --wash: #1b212b;
    --good: #56c982; --bad: #ff8078; --unsure: #e8b44c; --neutral: #9ca7b7;
    --series-0: #eda050; --series-1: #6ba3ff;
  }
}
* { box-sizing: border-box; print-color-adjust: exact; }
body {
  max-width: 60rem; margin: 0 auto; padding: 2rem 1.5rem 4rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; overflow-wrap: break-word;
  font-variant-ligatures: no-contextual;
}
h1, h2, h3 { line-height: 1.25; break-after: avoid; }
section > h2 { margin: 2.6rem 0 0.9rem; padding-bottom: 0.4rem; border-bottom: 2px solid var(--ink); font-size: 1.2rem; }
h3 { margin: 1.6rem 0 0.4rem; font-size: 1rem; }
p, ul, ol { margin: 0.5rem 0; }
ul, ol { padding-left: 1.2rem; }
code { font: 0.88em ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; }
p code, dd code, li code { padding: 0.05em 0.3em; border-radius: 4px; background: var(--wash); }
pre { margin: 0.5rem 0; padding: 0.7rem 0.9rem; border-radius: 6px; background: var(--wash); white-space: pre-wrap; }

.good { --tone: var(--good); } .bad { --tone: var(--bad); } .unsure { --tone: var(--unsure); } .neutral { --tone: var(--neutral); }
header, .status { background: color-mix(in srgb, var(--tone) 9%, var(--page)); }
header { padding: 1.2rem 1.5rem; border-left: 6px solid var(--tone); border-radius: 6px; }
.product { margin: 0; color: var(--soft); font-size: 0.85rem; }
h1 { margin: 0.2rem 0 0.6rem; font-size: 1.2rem; font-weight: 600; }
.verdict { display: block; margin-bottom: 0.2rem; color: var(--tone); font-size: 2.4rem; font-weight: 750; letter-spacing: -0.02em; }
.caveat { padding: 0.35rem 0.7rem; border-left: 3px solid var(--unsure); background: var(--page); font-weight: 600; }
.reasons { margin-bottom: 0; }
.reasons:has(li:only-child) { padding: 0; list-style: none; }
.status { padding: 0.1em 0.6em; border-radius: 1em; color: var(--tone); font-size: 0.88em; font-weight: 650; white-space: nowrap; }

.highlights { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); gap: 0.7rem; }
.highlights p { margin: 0.9rem 0 0; padding: 0.7rem 0.9rem; border: 1px solid var(--rule); border-radius: 6px; font-size: 0.88em; }
.highlights b { display: block; color: var(--tone); font-size: 1.55rem; letter-spacing: -0.02em; line-height: 1.35; }
small { display: block; color: var(--soft); font-size: 0.9em; }

.answer { display: grid; grid-template-columns: 12.5rem minmax(0, 1fr); gap: 0.2rem 1.5rem; padding: 1.1rem 0; break-inside: avoid; }
.answer + .answer { border-top: 1px solid var(--rule); }
.answer:last-child { padding-bottom: 0; }
.answers { margin-top: 0.5rem; }
.answer h2, .answer .headline { margin: 0; font-size: 1.05rem; font-weight: 650; line-height: 1.4; }
.answer .headline { color: var(--tone); }
.answer p { margin: 0.3rem 0 0; }

dl { display: grid; grid-template-columns: 6.5rem minmax(0, 1fr); gap: 0.25rem 1rem; margin: 0; }
dt { color: var(--soft); } dd { margin: 0; }
table { width: 100%; margin: 0.5rem 0 1rem; border-collapse: collapse; font-size: 0.94em; font-variant-numeric: tabular-nums; }
th, td { padding: 0.4rem 1rem 0.4rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: baseline; }
td:last-child, th:last-child { padding-right: 0; }
thead th { color: var(--soft); font-size: 0.9em; font-weight: 600; }
tbody th { font-weight: 400; }
tbody th code { white-space: nowrap; }
td { overflow-wrap: anywhere; }
td:has(> span > .status:only-child) { overflow-wrap: normal; }
tr, figure, .charts { break-inside: avoid; }

.caption { margin: 0; color: var(--soft); font-size: 0.9em; }
.legend { display: flex; flex-wrap: wrap; gap: 0 1.2rem; margin: 0.3rem 0; padding: 0; list-style: none; font-size: 0.9em; }
.legend i { display: inline-block; width: 0.75em; height: 0.75em; margin-right: 0.4em; border-radius: 2px; }
.panels { display: grid; grid-template-columns: repeat(auto-fill, minmax(15rem, 1fr)); gap: 0.8rem 1.2rem; margin-top: 0.5rem; }
figure { margin: 0; } figure.full { grid-column: 1 / -1; }
figcaption { font-size: 0.86em; font-weight: 600; }
.plot { display: block; width: 100%; height: auto; overflow: visible; font-family: inherit; }
.narrow { display: none; }

@media screen and (max-width: 42rem) {
  body { padding: 0.9rem 0.9rem 3rem; }
  header { padding: 1rem; }
  .answer { grid-template-columns: minmax(0, 1fr); }
  dl { grid-template-columns: 5.2rem minmax(0, 1fr); }
  .wide, thead { display: none; }
  .narrow, table, tbody { display: block; }
  .narrow { max-width: 26rem; }
  .highlights { grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 0 0.6rem; }
  .highlights b { font-size: 1.3rem; }
  tr { display: flex; flex-wrap: wrap; gap: 0.15rem 0.6rem; padding: 0.55rem 0; border-bottom: 1px solid var(--rule); }
  th, td { padding: 0; border: 0; }
  tbody th { flex: 0 0 100%; font-weight: 600; }
  td { flex: 1 1 40%; min-width: fit-content; }
  td:has(> span:empty) { display: none; }
  td::before { content: attr(data-column); display: block; color: var(--soft); font-size: 0.8em; }
}
@page { margin: 14mm; }
@media print {
  :root { color-scheme: light; font-size: 12.5px; }
  body { max-width: none; padding: 0; font-size: 12px; }
  .panels { grid-template-columns: repeat(3, 1fr); }
}
`;
