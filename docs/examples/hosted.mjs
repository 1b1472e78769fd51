async function call(method, path, body) {
  const response = await fetch(`${process.env.HOSTED_URL}/jobs${path}`, {
    method,
    headers: { authorization: `Bearer ${process.env.HOSTED_KEY}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (response.ok) return response.json();
  // A code says that nothing was started. After a 5xx nobody knows, so that error has none.
  const code = { 400: "bad_request", 401: "auth", 404: "job_gone", 429: "capacity" }[response.status];
  throw Object.assign(new Error(await response.text()), { code });
}

const at = (jobId) => `/${encodeURIComponent(jobId)}`;
const handle = ({ id, state, page, answer }) => ({ jobId: id, state, url: page, output: answer });
const look = (jobId) => call("GET", at(jobId)).then(handle);
const send = ({ requestId, prompt, options, parentJobId }) =>
  call("POST", "", { ...options, tag: requestId, prompt, parent: parentJobId }).then(handle);

export default {
  start: send,
  followUp: send,
  status: look,
  reattach: look,
  result: look,
  find: async (requestId) => (await call("GET", `?tag=${requestId}`)).map(handle)[0],
  cancel: (jobId) => call("POST", `${at(jobId)}/stop`),
};
