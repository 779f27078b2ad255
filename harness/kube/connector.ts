import { connect, type Socket } from 'node:net';
import { buildConnector } from 'undici';
import type { CredentialCache } from './credential-cache.js';
import type { Credentials, ServerAddress } from './endpoint.js';
import { openTunnel, type Target } from './tunnel.js';

/**
 * Opens TLS connections and counts what arrives on them. The count is taken under TLS, where it equals the kernel's;
 * a TLS socket's own count is of decrypted bytes.
 */
export class CountingConnector {
  readonly #address: ServerAddress;
  readonly #credentials: CredentialCache;
  readonly #open = new Set<Socket>();
  #closedBytes = 0;

  constructor(address: ServerAddress, credentials: CredentialCache) {
    this.#address = address;
    this.#credentials = credentials;
  }

  get bytesReceived(): number {
    let bytes = this.#closedBytes;
    for (const socket of this.#open) bytes += socket.bytesRead;
    return bytes;
  }

  readonly connect: buildConnector.connector = (options, callback) => {
    this.#credentials
      .get()
      .then((credentials) => this.#secure(options, credentials, callback))
      .catch((error: unknown) => callback(error as Error, null));
  };

  async #secure(
    options: buildConnector.Options,
    { cert, key }: Credentials,
    callback: buildConnector.Callback,
  ): Promise<void> {
    const { ca, tlsServerName, insecureSkipTlsVerify, proxyUrl } = this.#address;
    const handshake = buildConnector({ ca, cert, key, rejectUnauthorized: !insecureSkipTlsVerify });
    const target = { host: options.hostname, port: Number(options.port || 443) };
    const httpSocket = proxyUrl ? await openTunnel(proxyUrl, target, (proxy) => this.#dial(proxy)) : this.#dial(target);
    handshake({ ...options, servername: tlsServerName ?? options.servername, httpSocket }, callback);
  }

  #dial({ host, port }: Target): Socket {
    const socket = connect({ host, port, noDelay: true, keepAlive: true });
    this.#open.add(socket);
    socket.once('close', () => {
      this.#open.delete(socket);
      this.#closedBytes += socket.bytesRead;
    });
    return socket;
  }
}
