const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const OPEN_BRACKET = 0x5b;
const CLOSE_BRACKET = 0x5d;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const SPACE = 0x20;

/** Walks JSON bytes and decodes only what it is asked for. It notices truncation, but does not validate what it skips. */
export class JsonCursor {
  readonly #bytes: Buffer;
  position: number;

  constructor(bytes: Buffer, position = 0) {
    this.#bytes = bytes;
    this.position = position;
  }

  /** Steps into an object or array. Steps over anything else, such as null, and returns false. */
  enter(): boolean {
    const byte = this.#peek();
    if (byte !== OPEN_BRACE && byte !== OPEN_BRACKET) {
      this.skip();
      return false;
    }
    this.position++;
    return true;
  }

  /** Whether the entered object or array has more in it. If not, steps out of it. */
  hasMore(): boolean {
    const byte = this.#peek();
    if (byte !== CLOSE_BRACE && byte !== CLOSE_BRACKET) return true;
    this.position++;
    return false;
  }

  /** Reads a key or a string value. */
  string(): string {
    if (this.#peek() !== QUOTE) throw new SyntaxError(`Expected a JSON string at byte ${this.position}.`);
    const start = this.position;
    this.position = this.#afterString(start);
    const text = this.#bytes.toString('utf8', start + 1, this.position - 1);
    return text.includes('\\') ? (JSON.parse(`"${text}"`) as string) : text;
  }

  value(): unknown {
    return JSON.parse(this.slice().toString());
  }

  /** The next value's bytes, in place. */
  slice(): Buffer {
    this.#peek();
    const start = this.position;
    this.skip();
    return this.#bytes.subarray(start, this.position);
  }

  skip(): void {
    const first = this.#peek();
    if (first === QUOTE) this.position = this.#afterString(this.position);
    else if (first === OPEN_BRACE || first === OPEN_BRACKET) this.leave(0);
    else this.#skipLiteral();
  }

  /** Steps out of `depth` entered objects or arrays, whatever is left in them. */
  leave(depth: number): void {
    const bytes = this.#bytes;
    for (let position = this.position; position < bytes.length;) {
      const byte = bytes[position];
      position = byte === QUOTE ? this.#afterString(position) : position + 1;
      if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
        depth++;
      } else if ((byte === CLOSE_BRACE || byte === CLOSE_BRACKET) && --depth === 0) {
        this.position = position;
        return;
      }
    }
    throw truncated();
  }

  /** Moves to the next token, past white space and separators. */
  #peek(): number {
    for (; ; this.position++) {
      const byte = this.#bytes[this.position];
      if (byte === undefined) throw truncated();
      if (byte > SPACE && byte !== COMMA && byte !== COLON) return byte;
    }
  }

  #skipLiteral(): void {
    for (;;) {
      const byte = this.#bytes[++this.position];
      if (byte === undefined || byte === COMMA || byte === CLOSE_BRACE || byte === CLOSE_BRACKET) return;
    }
  }

  #afterString(start: number): number {
    const bytes = this.#bytes;
    for (let position = start + 1; position < bytes.length; position++) {
      const byte = bytes[position];
      if (byte === QUOTE) return position + 1;
      if (byte === BACKSLASH) position++;
    }
    throw truncated();
  }
}

function truncated(): SyntaxError {
  return new SyntaxError('The JSON ends too early.');
}
