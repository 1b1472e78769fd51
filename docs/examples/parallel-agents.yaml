# Two agents work at once, each in a git worktree and branch of its own. Each branch is tested,
# and a third agent reviews both. Your checkout is left alone; the summary names the branches.
#   paneward run parallel-agents.yaml
name: parallel-agents

approvals:
  mode: accept-edits # Edits go through; a commit or other command waits in `paneward approvals`.

defaults:
  agent: [claude, codex] # At a usage limit, the next one takes over.
  timeout: 45m

tasks:
  paging:
    worktree: true
    prompt: |
      Add cursor paging to the list endpoints, with tests.
      Commit your work. End with the name of your branch and what you changed.

  flaky-tests:
    worktree: true
    prompt: |
      Find the tests that depend on the clock or on their order, and make them reliable.
      Commit your work. End with the name of your branch and what you changed.

  test-paging:
    worktree: { from: paging }
    run: npm ci && npm test

  test-flaky-tests:
    worktree: { from: flaky-tests }
    run: npm ci && npm test

  review:
    agent: [codex, claude]
    # The results of the tasks that it needs are added to its prompt.
    needs: [paging, flaky-tests, test-paging, test-flaky-tests]
    prompt: |
      Review the two branches that the results name, with `git diff HEAD...BRANCH`. Change nothing.
      For each, list the bugs and the missing tests by file and line, and say whether to merge it.
