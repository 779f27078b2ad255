// In 32-bit halves, since BigInt arithmetic allocates at every step until V8 has optimised it.
const OFFSET_BASIS = { high: 0xcbf29ce4, low: 0x84222325 };
// The prime is 2^40 plus this.
const PRIME_LOW = 0x1b3;
const NON_ASCII = /[\u0080-\uffff]/;

/** A position on the ring: 64-bit FNV-1a over the text's UTF-8 bytes, as the API server computes it. */
export function ringPosition(text: string): bigint {
  const bytes = NON_ASCII.test(text) ? Buffer.from(text).toString('latin1') : text;
  let { high, low } = OFFSET_BASIS;
  for (let index = 0; index < bytes.length; index++) {
    const mixed = (low ^ bytes.charCodeAt(index)) >>> 0;
    const product = mixed * PRIME_LOW;
    high = (high * PRIME_LOW + (mixed << 8) + Math.floor(product / 2 ** 32)) >>> 0;
    low = product >>> 0;
  }
  return (BigInt(high) << 32n) | BigInt(low);
}
