# Install once, check in parallel, and publish only after a person approves.
#   paneward run build-pipeline.yaml
#   paneward run build-pipeline.yaml --only test
name: build-pipeline
concurrency: 4

env:
  CI: true

defaults:
  timeout: 10m

tasks:
  install:
    run: npm ci
    retries: 2 # The registry may be slow or down.

  lint:
    run: npm run lint
    needs: install

  build:
    run: npm run build
    needs: install

  test:
    run: npm test
    needs: build
    timeout: 30m

  publish:
    # Waits for `paneward approve`, then runs the command at most once, even if its pane is lost.
    run: paneward hold --key publish --summary "Publish to npm" -- npm publish
    needs: [lint, test]
