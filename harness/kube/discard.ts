const { port1: nowhere } = new MessageChannel();
nowhere.close();

/**
 * Frees the memory behind a buffer now, and not at a later collection, so that the next one takes its place and needs
 * no fresh pages. Node 20 has no `ArrayBuffer.transfer`; a transfer to a closed port does the same.
 */
export function discard({ buffer }: Buffer): void {
  nowhere.postMessage(undefined, [buffer as ArrayBuffer]);
}
