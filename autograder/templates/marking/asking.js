// How a page reaches the server.
"use strict";

const $ = (id) => document.getElementById(id);
const { lesson, lessonId } = document.body.dataset;
const token = new URLSearchParams(location.search).get("token") ?? "";
const PATIENCE_MS = 30000;

const addressOf = (path, query = {}) => `/${path}?${new URLSearchParams({ lesson: lessonId, ...query, token })}`;

async function ask(path, query = {}, body = undefined, patience = PATIENCE_MS) {
  const options = { method: body ? "POST" : "GET", body: JSON.stringify(body), signal: AbortSignal.timeout(patience) };
  const response = await fetch(addressOf(path, query), options).catch(() => {
    throw new Error(`The server does not answer. If it has stopped, run again: pca-course mark ${lesson}`);
  });
  const reply = await response.json().catch(() => ({ error: "The server failed. See its terminal." }));
  if (reply.error) throw new Error(reply.error);
  return reply.value;
}
