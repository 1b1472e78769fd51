# One agent for each package of a monorepo, with nobody watching. Each package's work lands on your
# branch once the tests pass. An agent that uses up its budget is stopped, and the others go on.
#   paneward run monorepo.yaml --unattended
budget: { cost: 20 }
approvals:
  allow: ["npm test*", "git diff*", "git status*", "edit:packages/**"]
  deny: ["git push*"]
tasks:
  port:
    each: { glob: "packages/*/" }
    agent: claude
    prompt: Move {item} to the new logger, and change nothing outside that folder.
    worktree: { setup: npm ci }
    check: npm test
    merge: true
    budget: { cost: 4 }
  report:
    after: port
    run: cat "$PANEWARD_OUTCOMES"
