export interface ServerAddress {
  /** For example `https://127.0.0.1:6443`. A path in it prefixes every request. */
  server: string;
  /** PEM. Without it, the system's authorities are trusted. */
  ca?: string | undefined;
  tlsServerName?: string | undefined;
  insecureSkipTlsVerify?: boolean | undefined;
  /** An `http`, `https` or `socks5` proxy to tunnel through. It may hold a password. */
  proxyUrl?: string | undefined;
}

export interface Credentials {
  headers?: Record<string, string> | undefined;
  cert?: string | undefined;
  key?: string | undefined;
}

/** A way to reach a server as someone. It is plain data, so that it can be sent to a worker. */
export interface Endpoint extends ServerAddress {
  /** A file holds `Credentials` as JSON, and is read again as they age. */
  credentials: Credentials | { file: string };
}

/** Like an `Endpoint`, with credentials that are asked for again as they age. */
export interface RefreshingEndpoint extends ServerAddress {
  credentials: () => Promise<Credentials>;
}

export function bearer(token: string): Credentials {
  return { headers: { authorization: `Bearer ${token}` } };
}
