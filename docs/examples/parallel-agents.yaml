# Two agents work at once, each in a git worktree of its own. Each one's work lands on your branch
# once the tests pass on the two together. A failure or a conflict goes back to its agent.
#   paneward run parallel-agents.yaml
approvals: { mode: accept-edits }
defaults:
  agent: [claude, codex]
  worktree: { setup: npm ci }
  check: npm test
  merge: true
tasks:
  paging: { prompt: "Add cursor paging to the list endpoints, with tests." }
  flaky-tests: { prompt: "Make the tests that depend on the clock or on their order reliable." }
