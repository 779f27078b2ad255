/** Like Promise.all, but if one start fails, whatever did start is disposed. */
export async function startAll<Started extends AsyncDisposable>(starts: Promise<Started>[]): Promise<Started[]> {
  const outcomes = await Promise.allSettled(starts);
  const started = outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []));
  const failure = outcomes.find((outcome) => outcome.status === 'rejected');
  if (!failure) return started;
  await Promise.all(started.map((resource) => resource[Symbol.asyncDispose]()));
  throw failure.reason;
}
