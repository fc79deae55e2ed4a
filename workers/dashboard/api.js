// Calling the service. A token is sent as a header, never as a cookie, so no other site can use it.

import { here } from "./route.js";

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

let scopes = [];

export const mayChange = () => scopes.includes("admin");

export async function identify() {
  ({ scopes } = await request("v1/token"));
}

export const call = (operation, args = {}) =>
  request(`v1/operations/${operation}`, { project: here().project, ...args });

async function request(path, body) {
  const headers = { "Content-Type": "application/json" };
  if (token.get()) headers.Authorization = `Bearer ${token.get()}`;
  const options = body ? { method: "POST", body: JSON.stringify(body), headers } : { headers };
  const response = await fetch(path, options).catch(() => {
    throw new Refusal(503, "thrice does not answer. Is it still up?");
  });
  const value = await response.json().catch(() => ({}));
  if (response.ok) return value;
  throw new Refusal(response.status, value.error ?? `The service answered ${response.status}.`);
}
