const completed = (jobId) => ({ jobId, state: "completed", output: `output of ${jobId}` });

export default {
  start: ({ runId }) => ({ jobId: `job-${runId}`, state: "running" }),
  followUp: ({ parentJobId }) => ({ jobId: `after-${parentJobId}`, state: "running" }),
  status: completed,
  reattach: completed,
  result: completed,
};
