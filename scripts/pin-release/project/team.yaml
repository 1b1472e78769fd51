name: pinned
surface: headless
concurrency: 8
jobProviders: { cloud: ./provider.mjs }
agents:
  scribe:
    command: [sh, ./scribe.sh, new, "{sessionId}"]
    resume: [sh, ./scribe.sh, resumed, "{sessionId}"]
tasks:
  draft:
    agent: scribe
    prompt: Write the draft.
    worktree: true
  deploy: paneward hold --key deploy -- sh -c 'echo deployed >> "$PANEWARD_SCRATCH/deploys"; echo shipped'
  region: paneward done "$(paneward ask 'Which region?')"
  lead: paneward done "$(paneward add kid --wait -- paneward done 'from the kid')"
  paid:
    job: cloud
    prompt: Render it.
  gate:
    needs: [draft, deploy, region, lead, paid]
    run: sh ./gate.sh
  last:
    needs: gate
    run: paneward done "gate said $(cat "$PANEWARD_RESULTS/gate")"
