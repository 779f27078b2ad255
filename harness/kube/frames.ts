const PREFIX_BYTES = 4;

/** Turns chunks into the frames of a protobuf watch, wherever the chunks are cut. Each follows its big-endian length. */
export function splitFrames(onFrame: (frame: Buffer) => void): (chunk: Buffer) => void {
  let pending: Buffer[] = [];
  let pendingBytes = 0;
  let neededBytes = PREFIX_BYTES;
  return (chunk) => {
    pending.push(chunk);
    pendingBytes += chunk.length;
    if (pendingBytes < neededBytes) return;
    const bytes = pending.length === 1 ? chunk : Buffer.concat(pending);
    let start = 0;
    for (;;) {
      pendingBytes = bytes.length - start;
      neededBytes = PREFIX_BYTES + (pendingBytes < PREFIX_BYTES ? 0 : bytes.readUInt32BE(start));
      if (pendingBytes < neededBytes) break;
      onFrame(bytes.subarray(start + PREFIX_BYTES, (start += neededBytes)));
    }
    pending = pendingBytes > 0 ? [bytes.subarray(start)] : [];
  };
}
