// Talking to the server. Addresses are relative, so each carries the page's token.
const GONE = "udshape does not answer. Start udshape serve again, and open its new address.";

/** Its `field`, `start` and `instead` say where the fault is, and what was probably meant. */
export class Refusal extends Error {
  constructor({ message, ...details }) {
    super(message);
    Object.assign(this, details);
  }
}

export const wasCancelled = (error) => error.name === "AbortError";

/** Aborting the `signal` closes the connection, and the server then stops its work. */
async function send(method, path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  let response;
  try {
    response = await fetch(path, { method, headers, body: body && JSON.stringify(body), signal });
  } catch (error) {
    throw wasCancelled(error) ? error : new Refusal({ message: GONE });
  }
  if (response.ok) return response;
  throw new Refusal(response.status === 403 ? { message: GONE } : await response.json());
}

export const call = async (...request) => (await send(...request)).json();
export const post = (...request) => call("POST", ...request);

export async function download(path, body, name, signal) {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(await (await send("POST", path, body, signal)).blob());
  anchor.download = name;
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}

/** For requests of which only the latest matters: each new signal aborts the one before. */
export function latest() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

/** What the corpora have: their sizes, keys and labels, and the examples that suit them. */
export const served = await call("GET", "description");
