// Reads a request's method and path as the API server does.

export interface ApiRequest {
  verb: 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'delete' | 'deletecollection';
  /** `pods`, or `deployments.apps`. Undefined for such paths as /version. */
  resource: string | undefined;
  namespace: string | undefined;
  name: string | undefined;
  subresource: string | undefined;
  path: string;
  query: URLSearchParams;
}

const VERBS: Record<string, ApiRequest['verb']> = {
  GET: 'get',
  HEAD: 'get',
  POST: 'create',
  PUT: 'update',
  PATCH: 'patch',
  DELETE: 'delete',
};
// Questions that are asked with a POST, and store nothing.
const REVIEWS = /\.(authorization|authentication)\.k8s\.io$/;
const RBAC = /\.rbac\.authorization\.k8s\.io$/;

/** Undefined for a request that the server might read in another way. */
export function readRequest(method: string, url: string): ApiRequest | undefined {
  const [, path, search] = /^(\/[^?#]*)(?:\?([^#]*))?$/.exec(url) ?? [];
  const methodVerb = VERBS[method];
  if (!path || !methodVerb || /\/\/|\/\.\.?(\/|$)|%2[ef]/i.test(path)) return undefined;
  const query = new URLSearchParams(search);
  const [root, ...rest] = path.split('/').filter(Boolean);
  const group = root === 'apis' ? rest.shift() : undefined;
  const parts = root === 'api' || root === 'apis' ? rest.slice(1) : [];
  const hasWatchPrefix = parts[0] === 'watch' && parts.shift() !== undefined;
  const isInNamespace = parts[0] === 'namespaces' && parts.length > 2 && !/^(status|finalize)$/.test(parts[2] ?? '');
  const namespace = isInNamespace ? parts.splice(0, 2)[1] : undefined;
  const [plural, name, subresource] = parts;

  let verb = methodVerb;
  if (plural && !name && verb === 'delete') verb = 'deletecollection';
  if (plural && !name && verb === 'get') verb = hasWatchPrefix || isTrue(query, 'watch') ? 'watch' : 'list';
  const resource = plural && (group ? `${plural}.${group}` : plural);
  return { verb, resource, namespace, name, subresource, path, query };
}

export function isTrue(query: URLSearchParams, name: string): boolean {
  return !/^(0|false)$/i.test(query.get(name) ?? 'false');
}

export function isWrite({ verb, resource = '' }: ApiRequest): boolean {
  const isReview = REVIEWS.test(resource) && !RBAC.test(resource);
  return verb !== 'get' && verb !== 'list' && verb !== 'watch' && !isReview;
}

/** Whether it lists or watches more than one named object. */
export function readsCollection({ verb, query }: ApiRequest): boolean {
  return (verb === 'list' || verb === 'watch') && !/(^|,)metadata\.name==?/.test(query.get('fieldSelector') ?? '');
}

export function selectorOf({ query }: ApiRequest): string {
  return query.get('shardSelector') ?? '';
}

/** As an RBAC rule would name it: "update widgets.example.com/status". */
export function describeRequest({ verb, resource, subresource, path }: ApiRequest): string {
  return `${verb} ${resource ?? path}${subresource ? `/${subresource}` : ''}`;
}
