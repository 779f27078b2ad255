import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { isIP, isIPv6, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';

export interface Target {
  host: string;
  port: number;
}

/** The schemes that a kubeconfig's `proxy-url` may have, with their default ports. */
export const PROXY_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'socks5:': 1080 };

const HANDSHAKE_LIMIT_MS = 10_000;

/** A byte stream to `target` through a proxy. The caller dials the proxy, so that it can count that socket's bytes. */
export async function openTunnel(proxyUrl: string, target: Target, dial: (proxy: Target) => Socket): Promise<Socket> {
  const url = new URL(proxyUrl);
  const proxy = { host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port || PROXY_PORTS[url.protocol]) };
  const login = { userId: decodeURIComponent(url.username), password: decodeURIComponent(url.password) };
  const socket = dial(proxy);
  const timer = setTimeout(() => socket.destroy(new Error('no answer')), HANDSHAKE_LIMIT_MS);
  try {
    if (url.protocol === 'socks5:') return await socksConnect(socket, { ...proxy, ...login }, target);
    const servername = isIP(proxy.host) ? undefined : proxy.host;
    const stream = url.protocol === 'https:' ? connectTls({ socket, host: proxy.host, servername }) : socket;
    return await httpConnect(stream, login, target);
  } catch (error) {
    socket.destroy();
    const reason = (error as Error).message;
    throw new Error(`The proxy ${url.host} gave no tunnel to ${authority(target)}: ${reason}`, { cause: error });
  } finally {
    clearTimeout(timer);
  }
}

export function authority({ host, port }: Target): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

interface Login {
  userId: string;
  password: string;
}

async function httpConnect(stream: Socket, { userId, password }: Login, target: Target): Promise<Socket> {
  const path = authority(target);
  const basic = `Basic ${Buffer.from(`${userId}:${password}`).toString('base64')}`;
  const headers = { host: path, ...(userId && { 'proxy-authorization': basic }) };
  const connecting = request({ method: 'CONNECT', path, headers, createConnection: () => stream }).end();
  const [{ statusCode }] = (await once(connecting, 'connect')) as [IncomingMessage];
  if (statusCode !== 200) throw new Error(`HTTP ${String(statusCode)}`);
  return stream;
}

async function socksConnect(socket: Socket, proxy: Target & Login, destination: Target): Promise<Socket> {
  await once(socket, 'connect');
  const { SocksClient } = await import('socks');
  await SocksClient.createConnection({
    command: 'connect',
    proxy: { ...proxy, type: 5 },
    destination,
    existing_socket: socket,
  });
  return socket;
}
