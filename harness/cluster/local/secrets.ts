import { generateKeyPairSync, KeyObject, randomBytes, webcrypto } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as x509 from '@peculiar/x509';
import { bearer, type Credentials } from '../../kube/endpoint.js';

/** Made for one run. The authority's key is never written down. */
export interface Secrets {
  ca: string;
  admin: Credentials;
  /** `cert` and `key` serve the API servers and etcd, and let the former into the latter. */
  files: Record<'ca' | 'cert' | 'key' | 'signingKey' | 'tokens', string>;
}

export type Certificates = Record<'ca' | 'cert' | 'key', string>;

export const LOOPBACK = '127.0.0.1';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 24 * 3600 * 1000;

export async function createSecrets(directory: string): Promise<Secrets> {
  async function save(name: string, content: string): Promise<string> {
    const file = join(directory, name);
    await writeFile(file, content, { mode: 0o600 });
    return file;
  }

  const { ca, cert, key } = await createCertificates();
  const adminToken = randomBytes(32).toString('hex');
  const signingKey = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey;
  return {
    ca,
    admin: bearer(adminToken),
    files: {
      ca: await save('ca.crt', ca),
      cert: await save('server.crt', cert),
      key: await save('server.key', key),
      signingKey: await save('service-account.key', signingKey.export({ type: 'sec1', format: 'pem' }).toString()),
      tokens: await save('tokens.csv', `${adminToken},shardbench-admin,shardbench-admin,system:masters\n`),
    },
  };
}

/** For a server on loopback, under an authority of its own. */
export async function createCertificates(): Promise<Certificates> {
  const authorityKeys = await webcrypto.subtle.generateKey(ALGORITHM, false, ['sign', 'verify']);
  const serverKeys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const terms = {
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + 30 * DAY_MS),
  };
  const authority = await x509.X509CertificateGenerator.createSelfSigned({
    ...terms,
    name: 'CN=shardbench throwaway authority',
    keys: authorityKeys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  const server = await x509.X509CertificateGenerator.create({
    ...terms,
    subject: 'CN=shardbench server',
    issuer: authority.subject,
    publicKey: serverKeys.publicKey,
    signingKey: authorityKeys.privateKey,
    extensions: [
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth, x509.ExtendedKeyUsage.clientAuth]),
      new x509.SubjectAlternativeNameExtension([
        { type: 'ip', value: LOOPBACK },
        { type: 'dns', value: 'localhost' },
      ]),
      await x509.AuthorityKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  const key = KeyObject.from(serverKeys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { ca: `${authority.toString()}\n`, cert: `${server.toString()}\n`, key };
}
