// Numbers, times and sentences as people read them.

import { h, setText } from "./dom.js";
import { session } from "./session.js";

const UNITS = { d: 86400, h: 3600, min: 60 };

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** Only a plain word gets a capital: a file's name or a command keeps its case. */
export const capital = (text) =>
  text.replace(/^[a-z](?=[a-z]*(?:[ ,:]|$))/, (a) => a.toUpperCase());
export const sentence = (text) => capital(text) + (/[.!?…]$/.test(text) ? "" : ".");

/** The count that the threshold sees, with its unit. */
export const seen = (value) =>
  session.standing.counts_runs ? `seen in ${count(value, "run")}` : `seen ${count(value, "time")}`;

export function percent(share) {
  return `${share > 0 && share < 0.01 ? (share * 100).toPrecision(1) : Math.round(share * 100)}%`;
}

/** A moment, given as ISO 8601 or Unix seconds. */
export function when(moment) {
  const date = new Date(typeof moment === "number" ? moment * 1000 : moment);
  return h("time", { datetime: date.toISOString(), title: date.toLocaleString() }, age(date));
}

export function refreshAges() {
  for (const time of document.querySelectorAll("time")) {
    setText(time, age(new Date(time.dateTime)));
  }
}

/** A sentence in which code marks are the only formatting. */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? h("code", part) : part));
}

function age(date) {
  const seconds = (Date.now() - date) / 1000;
  if (seconds > 30 * UNITS.d || seconds < -UNITS.h) return date.toISOString().slice(0, 10);
  const [unit, size] = Object.entries(UNITS).find(([, size]) => seconds >= size) ?? [];
  return unit ? `${Math.floor(seconds / size)} ${unit} ago` : "just now";
}
