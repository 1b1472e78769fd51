name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # The tests build each release from its commit.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      # It brings the Temporal server and the old Zellij that the real suite uses.
      - uses: mamba-org/setup-micromamba@v2
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/cache@v4
        with:
          path: ~/.cache/paneward-test-zellij
          key: zellij-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('.ci/install-zellij') }}
      # Codex's sandbox and the container tests need user namespaces.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: brew install tmux fish flock util-linux
      # Tests start their daemons with util-linux's setsid.
      - run: echo "PATH=$PATH:$(brew --prefix util-linux)/bin" >> "$GITHUB_ENV"
      - run: npm ci
      - run: npm test
      - run: npm run check:install
