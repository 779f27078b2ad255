import { isProtobuf, readStatus } from './protobuf-wire.js';

/** The body of a failed call, or the object of a watch's ERROR event. */
export interface Status {
  code?: number;
  reason?: string;
  message?: string;
  details?: { retryAfterSeconds?: number };
  metadata?: { continue?: string };
}

/** The server answered, and the answer was no. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly code: number;
  readonly reason: string | undefined;
  readonly retryAfterSeconds: number | undefined;
  /** With the 410 of an expired page: where to go on, for a reader that can do without a consistent list. */
  readonly continueToken: string | undefined;

  constructor({ code = 500, reason, message = 'no message', details, metadata }: Status) {
    super(`HTTP ${code}: ${message}`);
    this.code = code;
    this.reason = reason;
    this.retryAfterSeconds = details?.retryAfterSeconds;
    this.continueToken = metadata?.continue;
  }
}

const MAX_MESSAGE_LENGTH = 500;

export function errorFromResponse(code: number, body: Buffer, retryAfter: unknown): ApiError {
  const status = parseStatus(body) ?? { message: body.toString().trim().slice(0, MAX_MESSAGE_LENGTH) };
  const retryAfterSeconds = Number(retryAfter);
  return new ApiError({ ...status, code, ...(retryAfterSeconds > 0 && { details: { retryAfterSeconds } }) });
}

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

// Priority and fairness, health checks and balancers answer in plain text.
function parseStatus(body: Buffer): Status | null {
  try {
    return isProtobuf(body) ? readStatus(body) : (JSON.parse(body.toString()) as Status | null);
  } catch {
    return null;
  }
}
