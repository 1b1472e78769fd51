# A lead agent splits up the work and starts child tasks, which get panes of their own.
# Follow them with `paneward watch`, and reply to questions with `paneward answer`.
#   paneward run lead.yaml
name: lead
concurrency: 4

approvals:
  mode: accept-edits # A child's mode is never looser than its parent's.

defaults: # Child tasks get these too.
  timeout: 30m

tasks:
  lead:
    agent: claude
    timeout: 3h
    prompt: |
      Move this project from its deprecated logging calls to the structured logger.

      1. Split the work into at most six parts that share no files.
      2. Start a child task for each part with paneward's `add` tool, with the agent claude.
         A child sees nothing of this conversation, so give it the files and the goal.
      3. Wait for each child with the `wait` tool, read its result, and mend what it missed.

      Report progress with the `note` tool. Use the `ask` tool for a choice that only a person can make.

  test:
    run: npm test
    needs: lead

  describe:
    followUp: lead # The same conversation, so the lead knows what was done.
    needs: test
    prompt: The tests pass. Write the description of a pull request for this work.
