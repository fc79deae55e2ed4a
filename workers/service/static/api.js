// Calling the service. A token is sent as a header, never as a cookie, so no other site can use it.

import { here } from "./route.js";

/** Seconds to wait for an answer: from Redis alone, from the keeper, and from a long job. */
export const PATIENCE = { brief: 5, usual: 25, long: 3600 };

export const BAD_REQUEST = 400;

/** `status` is the HTTP status, or 0 if no answer came. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const token = {
  get: () => sessionStorage.getItem("token"),
  set: (secret) => sessionStorage.setItem("token", secret),
  forget: () => sessionStorage.removeItem("token"),
};

export const identify = () => request("v1/token", null, PATIENCE.brief);

export const call = (operation, args = {}, seconds = PATIENCE.usual) =>
  request(`v1/operations/${operation}`, { project: here().project, ...args }, seconds);

async function request(path, body, seconds) {
  const headers = { "Content-Type": "application/json" };
  if (token.get()) headers.Authorization = `Bearer ${token.get()}`;
  const signal = AbortSignal.timeout(seconds * 1000);
  const post = body && { method: "POST", body: JSON.stringify(body) };
  let response, value;
  try {
    response = await fetch(path, { ...post, headers, signal });
    value = await (response.ok ? response.json() : response.json().catch(() => ({})));
  } catch {
    const cause = signal.aborted
      ? `within ${seconds} seconds. The service or Redis may be frozen or overloaded`
      : "at all. It may have stopped, or this computer may be offline";
    throw new Refusal(0, `The stack does not answer ${cause}.`);
  }
  if (response.ok) return value;
  throw new Refusal(response.status, value.error ?? `The service answered ${response.status}.`);
}
