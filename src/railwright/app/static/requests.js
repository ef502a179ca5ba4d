// Talks to the server. Whatever goes wrong, but for a cancelled request, is thrown as a Problem.
const token = new URLSearchParams(location.search).get("token");
const GONE = "Railwright does not answer. Start `railwright serve` again and open its address: your edits are kept.";

export class Problem extends Error {
  constructor(details, status) {
    super(details.message);
    Object.assign(this, details, { status });
  }
}

async function reaching(promise, signal) {
  try {
    return await promise;
  } catch (error) {
    throw signal?.aborted ? error : new Problem({ message: GONE });
  }
}

async function send(path, body, signal) {
  const options = { headers: { authorization: `Bearer ${token}` }, signal };
  if (body) Object.assign(options, { method: "POST", body: body instanceof FormData ? body : JSON.stringify(body) });
  const response = await reaching(fetch(path, options), signal);
  if (response.ok) return response;
  const isJson = response.headers.get("content-type")?.includes("json");
  throw new Problem(isJson ? (await response.json()).problem : { message: await response.text() }, response.status);
}

export const ask = async (path, body, signal) => reaching((await send(path, body, signal)).json(), signal);

// A job sends lines of progress, perhaps a preview, and then the rest of its answer.
export async function job(path, body, signal, onProgress = () => {}, onPreview = () => {}) {
  const reader = (await send(path, body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  let ahead = {};
  for (;;) {
    const { value, done } = await reaching(reader.read(), signal);
    if (done) throw new Problem({ message: GONE });
    const lines = value.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop();
    for (const { progress, preview, problem, answer } of lines.map((line) => JSON.parse(line))) {
      if (problem) throw new Problem(problem);
      if (answer) return { ...ahead, ...answer };
      if (preview) onPreview((ahead = preview));
      else onProgress(progress);
    }
  }
}

// Gives a function that starts work and cancels what it started before.
export function latestOnly() {
  let controller;
  return async (work, onProblem) => {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    try {
      await work(signal);
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Problem)) throw error;
      onProblem(error);
    }
  };
}
