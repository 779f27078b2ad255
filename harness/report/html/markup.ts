/** HTML that is safe to embed as it is. */
export interface Markup {
  html: string;
}

/** A template in which every string is escaped, so that text stays text without anyone having to remember it. */
export function markup(literals: TemplateStringsArray, ...values: (string | number | Markup | Markup[])[]): Markup {
  const embedded = values.map((value) =>
    typeof value === 'object'
      ? [value]
          .flat()
          .map(({ html }) => html)
          .join('')
      : String(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`),
  );
  return { html: String.raw({ raw: literals }, ...embedded) };
}
