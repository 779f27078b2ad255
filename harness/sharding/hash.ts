const FNV_OFFSET_BASIS = 0xcbf29ce484222325n;
const FNV_PRIME = 0x100000001b3n;

/** A position on the ring: 64-bit FNV-1a over the text's UTF-8 bytes, as the API server computes it. */
export function ringPosition(text: string): bigint {
  let hash = FNV_OFFSET_BASIS;
  for (const byte of Buffer.from(text)) {
    // V8 keeps asUintN in a machine word; a mask would allocate.
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * FNV_PRIME);
  }
  return hash;
}
